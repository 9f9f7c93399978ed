package dev.daybook.scheduler.plan;

import dev.daybook.scheduler.match.Demand;
import dev.daybook.statemachine.format.Timestamp;
import java.time.Duration;

/**
 * What a waiting job asks of the plan.
 *
 * @param limit zero for none
 */
public record Claim(Demand demand, Duration limit, long userid, int tier) {
  public Timestamp endFrom(Timestamp start) {
    return limit.isZero() ? Timestamp.NEVER : start.plus(limit);
  }
}
