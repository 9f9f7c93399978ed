package dev.daybook.testing;

import java.util.LinkedHashMap;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Says what was skipped and why, where Maven would only count. JUnit finds it as a service. */
public final class SkipReport implements TestExecutionListener {
  private record Cause(String testClass, String reason) {}

  /** Each cause's test, or "several tests". */
  private final Map<Cause, String> skipped = new LinkedHashMap<>();

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    if (test.getSource().orElse(null) instanceof MethodSource method) {
      skipped.merge(
          new Cause(method.getJavaClass().getSimpleName(), reason),
          method.getMethodName(),
          (one, another) -> "several tests");
    } else {
      skipped.put(new Cause(test.getDisplayName(), reason), "every test");
    }
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
      String message = result.getThrowable().map(Throwable::getMessage).orElse("");
      executionSkipped(test, message.replaceFirst("^Assumption failed: ", "").strip());
    }
  }

  @Override
  public void testPlanExecutionFinished(TestPlan plan) {
    skipped.forEach(
        (cause, tests) ->
            System.out.printf("[SKIPPED] %s, %s: %s%n", cause.testClass(), tests, cause.reason()));
    skipped.clear();
  }
}
