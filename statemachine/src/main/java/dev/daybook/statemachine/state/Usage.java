package dev.daybook.statemachine.state;

import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The core-seconds that each user has used in each bank, halving with every half-life. It is in the
 * state, and so in snapshots, because it must outlast the jobs that it came from.
 */
public final class Usage {
  /** The bank is empty for a job that has none. */
  public record Payer(String bank, long userid) {
    public Payer(Job job) {
      this(Objects.requireNonNullElse(job.jobspec().bank(), ""), job.userid());
    }
  }

  public record Amount(double coreSeconds, Timestamp asOf) {}

  private static final double LN_2 = StrictMath.log(2);

  private final Map<Payer, Amount> amounts = new HashMap<>();

  Usage() {}

  /** Adds the stretch that a job has been computing for, which ends now. */
  void charge(Job job, Timestamp now, Duration halfLife) {
    amounts.merge(
        new Payer(job),
        new Amount(accrued(job, now, halfLife), now),
        (old, more) -> new Amount(decayed(old, now, halfLife) + more.coreSeconds, now));
  }

  /** Keeps the table from growing for ever. */
  void forgetFaded(Timestamp now, Duration halfLife) {
    amounts.values().removeIf(amount -> decayed(amount, now, halfLife) < 1e-3);
  }

  Map<Payer, Amount> amounts() {
    return amounts;
  }

  /**
   * Each payer's usage: what has been charged, and what the given running jobs have used so far.
   */
  Map<Payer, Double> at(Timestamp now, Duration halfLife, Stream<Job> computing) {
    Map<Payer, Double> total = new TreeMap<>(ORDER);
    amounts.forEach((payer, amount) -> total.put(payer, decayed(amount, now, halfLife)));
    computing.forEach(job -> total.merge(new Payer(job), accrued(job, now, halfLife), Double::sum));
    return total;
  }

  static final Comparator<Payer> ORDER =
      Comparator.comparing(Payer::bank).thenComparingLong(Payer::userid);

  /**
   * Each second of the stretch has itself decayed since. StrictMath gives every replay the same
   * bits.
   */
  private static double accrued(Job job, Timestamp now, Duration halfLife) {
    double seconds = Fsd.seconds(job.computingSince().until(now));
    double rate = rate(halfLife);
    return job.grantedResources().coreCount()
        * (rate == 0 ? seconds : -StrictMath.expm1(-rate * seconds) / rate);
  }

  private static double decayed(Amount amount, Timestamp now, Duration halfLife) {
    return amount.coreSeconds
        * StrictMath.exp(-rate(halfLife) * Fsd.seconds(amount.asOf.until(now)));
  }

  private static double rate(Duration halfLife) {
    return halfLife.isZero() ? 0 : LN_2 / Fsd.seconds(halfLife);
  }
}
