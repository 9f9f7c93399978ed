package dev.daybook.scheduler.schedule;

import dev.daybook.scheduler.config.Config;
import dev.daybook.scheduler.config.Policy;
import dev.daybook.scheduler.core.Ledger;
import dev.daybook.scheduler.dispatch.Dispatcher;
import dev.daybook.scheduler.match.Demand;
import dev.daybook.scheduler.plan.Claim;
import dev.daybook.scheduler.plan.Plan;
import dev.daybook.scheduler.plan.Span;
import dev.daybook.scheduler.rules.Ruling;
import dev.daybook.scheduler.rules.StartRules;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.state.StateView;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One walk down the queue. Each job starts if it can without touching a booking. Of those that
 * cannot, the first few of each queue are booked: one under EASY, more under conservative. Under
 * FCFS none is, and the first closes its queue. A pass can stop at any job and go on later, and
 * once finished it still takes jobs that join behind its bookings.
 */
final class Pass {
  /**
   * The work allowed in one step, in the units of {@link Plan#work}. It takes a few milliseconds.
   */
  private static final int BUDGET = 1 << 16;

  /** What trying a job costs, besides its looks at the plan. */
  private static final int ATTEMPT_COST = 16;

  /** What a pass works with. */
  record Tools(
      Ledger ledger,
      Config config,
      StartRules rules,
      PendingJobs pending,
      Plan plan,
      Bookings bookings,
      Starter starter,
      Dispatcher dispatcher) {
    /** Whether a job should be in the queue that passes walk. */
    boolean isWaiting(Job job) {
      return job.state() == JobState.SCHED
          && !job.bypassesScheduler()
          && StartRules.ownObstacleOf(job, ledger.now()) == null
          && !dispatcher.hasCallAbout(job);
    }
  }

  private final Tools tools;
  private final StateView state;
  private final Map<String, Integer> bookingsLeft = new HashMap<>();
  private final Set<String> open = new HashSet<>();

  /**
   * Under FCFS, the nodes that a waiting job could use, which lower jobs of other queues may not.
   */
  private final BitSet kept = new BitSet();

  private final Predicate<Node> allowed = this::isAllowed;

  /** Jobs to try that the walk over the heads of lines would miss. */
  private final NavigableSet<QueuePosition> extra = new TreeSet<>();

  private QueuePosition cursor = QueuePosition.FRONT;
  private QueuePosition lastWaiter = QueuePosition.FRONT;
  private boolean walked;

  Pass(Tools tools) {
    this.tools = tools;
    this.state = tools.ledger.state();
    for (String queue : tools.config.queues().keySet()) {
      if (tools.config.isStarted(queue, state)) {
        open.add(queue);
        bookingsLeft.put(queue, tools.config.scheduler().bookingsPerQueue());
      }
    }
    tools.bookings.beginPass();
  }

  /**
   * Whether a job that joins or leaves here is behind every job that this pass has made room for.
   */
  boolean isUnaffectedBy(QueuePosition place) {
    return place.isBehind(lastWaiter);
  }

  void offer(QueuePosition place) {
    if (walked || !place.isBehind(cursor)) {
      extra.add(place);
    }
  }

  boolean isFinished() {
    return walked && extra.isEmpty();
  }

  void advance() {
    long limit = tools.plan.work() + BUDGET;
    while (tools.plan.work() < limit
        && !tools.ledger.isFull()
        && !isFinished()
        && !tools.dispatcher.isWindowFull()) {
      QueuePosition place = next();
      Job job = place == null ? null : state.jobs().find(place.job());
      if (job != null && tools.isWaiting(job) && open.contains(job.queue())) {
        consider(job);
      }
      tools.plan.addWork(ATTEMPT_COST);
    }
    if (isFinished() && tools.bookings.withdrawUnconfirmed()) {
      // Bookings of jobs that no longer wait may have blocked the jobs just tried, so walk again.
      cursor = QueuePosition.FRONT;
      walked = false;
    }
  }

  private @Nullable QueuePosition next() {
    if (isPointless()) {
      walked = true;
      extra.clear();
    }
    QueuePosition head = walked ? null : tools.pending.headBehind(cursor);
    walked = head == null;
    if (head != null && (extra.isEmpty() || !head.isBehind(extra.first()))) {
      cursor = head;
      extra.remove(head);
      return head;
    }
    return extra.pollFirst();
  }

  private boolean isPointless() {
    return open.isEmpty()
        || !state.endOfInstance().isAfter(tools.ledger.now())
        || (state.resources().cluster().free().cores() == 0
            && tools.config.highestTier() == 0
            && open.stream()
                .noneMatch(
                    queue -> wantsBooking(queue) && state.counts(queue).in(JobState.SCHED) > 0));
  }

  private boolean wantsBooking(String queue) {
    return bookingsLeft.getOrDefault(queue, 0) > 0;
  }

  private void consider(Job job) {
    Timestamp promised = tools.bookings.withdraw(job.id());
    Ruling ruling = tools.rules.of(job, tools.ledger.now());
    if (ruling instanceof Ruling.MayWait mayWait) {
      startOrWait(job, claimOf(job, mayWait.demand()), promised);
    } else if (ruling instanceof Ruling.MayOnlyTry mayTry) {
      start(job, claimOf(job, mayTry.demand()));
    }
  }

  private Claim claimOf(Job job, Demand demand) {
    return new Claim(demand, job.jobspec().duration(), job.userid(), tools.config.tierOf(job));
  }

  private void startOrWait(Job job, Claim claim, @Nullable Timestamp promised) {
    if (promised == null && wantsBooking(job.queue())) {
      // This job has gone ahead of the jobs that hold the older bookings, so theirs are made anew.
      tools.bookings.withdrawUnconfirmed();
    }
    if (start(job, claim)) {
      return;
    }
    if (tools.config.scheduler().policy() == Policy.FCFS) {
      open.remove(job.queue());
      kept.or(claim.demand().eligible());
      noteWaiter(job);
    } else if (wantsBooking(job.queue())) {
      book(job, claim, promised);
    }
  }

  private boolean start(Job job, Claim claim) {
    boolean started =
        tools.starter.start(job, claim, allowed)
            || (claim.tier() > 0 && tools.starter.preempt(job, claim, allowed));
    if (started) {
      offerNextInLine(job);
    }
    return started;
  }

  private boolean isAllowed(Node node) {
    return !kept.get(node.rank());
  }

  private void book(Job job, Claim claim, @Nullable Timestamp promised) {
    Optional<Span> span = tools.plan.earliest(claim, tools.ledger.now());
    boolean slipped =
        promised != null && span.filter(found -> !found.start().isAfter(promised)).isEmpty();
    if (slipped && tools.bookings.withdrawUnconfirmed()) {
      // The room that this job was promised is gone. It must not now queue behind the bookings of
      // lower jobs.
      consider(job);
    } else if (span.isPresent()) {
      tools.bookings.book(job.id(), span.get());
      bookingsLeft.merge(job.queue(), -1, Integer::sum);
      noteWaiter(job);
      if (wantsBooking(job.queue())) {
        offerNextInLine(job);
      }
    }
  }

  private void offerNextInLine(Job job) {
    QueuePosition next = tools.pending.behind(job, new QueuePosition(job, tools.config));
    if (next != null) {
      extra.add(next);
    }
  }

  private void noteWaiter(Job job) {
    QueuePosition place = new QueuePosition(job, tools.config);
    lastWaiter = place.isBehind(lastWaiter) ? place : lastWaiter;
  }
}
