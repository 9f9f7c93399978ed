package dev.daybook.cli.launched;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The linters of the shell, Python and JavaScript in the checkout. Their settings are in its dot
 * files.
 */
class ScriptLintIT {

  @RegisterExtension final RealBackend sandbox = new RealBackend();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shellcheck bin/daybook .ci/run libexec/* backend/src/main/c/build $(find */src -name '*.sh')",
        "flake8 etc examples */src/main",
        "mypy etc/modprobe/rc1.d $(find */src/main -name '*.py')",
        "mypy etc/modprobe/rc3.d",
        "eslint replay/src/main/resources"
      })
  void itFindsNothing(String command) throws Exception {
    String linter = command.split(" ", 2)[0];
    assumeTrue(Programs.isOnPath(linter), linter + " is not on PATH");

    sandbox.launch("env", "-C", RealBackend.CHECKOUT.toString(), "sh", "-c", command).result();
  }
}
