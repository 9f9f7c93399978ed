package dev.daybook.statemachine.jobspec;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import java.time.Duration;

/**
 * A job that holds its resources without a process: {@code attributes.system.exec.test}.
 *
 * @param runTime the job's duration unless {@code run_duration} is given; as in Flux, zero means
 *     that it runs until something ends it
 * @param waitStatus what it finishes with
 */
public record Simulation(Duration runTime, int waitStatus) {

  static Simulation read(Fields test, Duration jobDuration) {
    // --setattr turns a duration without a unit into a number.
    Duration runTime =
        test.node().path("run_duration").isNumber()
            ? JobspecReader.seconds(test, "run_duration")
            : test.parse("run_duration", Fsd::parse, jobDuration);
    return new Simulation(runTime, (int) test.integer("wait_status", 0, 0xffff, 0));
  }
}
