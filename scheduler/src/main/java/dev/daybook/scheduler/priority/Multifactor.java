package dev.daybook.scheduler.priority;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.jobspec.Request;
import dev.daybook.statemachine.resource.Subtree;
import dev.daybook.statemachine.state.Usage;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A priority as a weighted sum of factors from 0 to 1. Fair shares are worked out once a period.
 */
public final class Multifactor {
  private static final double HIGHEST_ORDINARY_URGENCY = 30;

  private final Ledger ledger;
  private final Config config;
  private final ShareTree tree;
  private final Map<Usage.Payer, Double> fairShares = new HashMap<>();
  private Timestamp fairSharesExpire = Timestamp.EPOCH;

  public Multifactor(Ledger ledger, Config config, ShareTree tree) {
    this.ledger = ledger;
    this.config = config;
    this.tree = tree;
  }

  /** Never 0 or the highest, which stand for held and expedited. */
  long priority(Job job) {
    double sum = 0;
    for (Map.Entry<PriorityConfig.Factor, Long> weight : config.priority().weights().entrySet()) {
      sum += weight.getValue() * factor(weight.getKey(), job);
    }
    return Math.max(1, Math.min(JobEvent.Priority.MAX - 1, Math.round(sum)));
  }

  public double factor(PriorityConfig.Factor factor, Job job) {
    return Math.min(
        1,
        switch (factor) {
          case AGE ->
              Fsd.seconds(job.firstSubmitted().until(ledger.now()))
                  / Fsd.seconds(config.priority().maxAge());
          case FAIRSHARE -> fairShare(job);
          case SIZE -> size(job.jobspec().request());
          case QUEUE -> config.queue(job.queue()).priorityFactor();
          case URGENCY -> job.urgency() / HIGHEST_ORDINARY_URGENCY;
        });
  }

  /** The share tree as it stands at this moment. */
  public List<ShareTree.Standing> standings() {
    return tree.standings(ledger.state().usage(ledger.now()));
  }

  void refresh() {
    fairShares.clear();
    for (ShareTree.Standing standing : standings()) {
      if (standing.userid() != null) {
        fairShares.put(new Usage.Payer(standing.bank(), standing.userid()), standing.factor());
      }
    }
    fairSharesExpire = ledger.now().plus(config.priority().period());
  }

  /**
   * With banks, a user who is in none has no share. Without, one who is not known has used none.
   */
  private double fairShare(Job job) {
    if (ledger.now().isAfter(fairSharesExpire)) {
      refresh();
    }
    return tree.hasBanks()
        ? fairShares.getOrDefault(new Usage.Payer(job), 0.0)
        : fairShares.getOrDefault(new Usage.Payer("", job.userid()), 1.0);
  }

  private double size(Request request) {
    Subtree cluster = ledger.state().resources().cluster();
    double ofCores = (double) request.totalCores() / Math.max(1, cluster.total().cores());
    return request.exclusive()
        ? Math.max(ofCores, request.nodes() / Math.max(1.0, cluster.nodes()))
        : ofCores;
  }
}
