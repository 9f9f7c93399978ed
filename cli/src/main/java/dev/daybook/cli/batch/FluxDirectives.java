package dev.daybook.cli.batch;

import java.util.Set;

/**
 * Reads {@code #flux:} directives, which are the options of {@code flux batch}. Most are ours too.
 */
final class FluxDirectives {
  static final Set<String> SWITCHES =
      Set.of("-x", "--exclusive", "--resilient", "-u", "--unbuffered", "-l", "--label-io");

  private FluxDirectives() {}

  static void translate(Directive.Setting setting, Translation into) {
    switch (setting.option()) {
      case "--nslots" -> into.add(setting, "--ntasks", setting.text());
      case "--cores-per-slot" -> into.add(setting, "--cores-per-task", setting.text());
      case "--gpus-per-slot" -> into.add(setting, "--gpus-per-task", setting.text());
      case "-J" -> into.add(setting, "--job-name", setting.text());
      case "-o", "--setopt" -> into.add(setting, "--setattr", "shell.options." + setting.text());
      case "--env-remove" -> into.add(setting, "--env", "-" + setting.text());
      case "--env-file" -> into.add(setting, "--env", "^" + setting.text());
      case "-u", "--unbuffered" ->
          into.add(setting, "--setattr", "shell.options.output.stdout.buffer.type=none");
      case "-l", "--label-io" ->
          into.add(setting, "--setattr", "shell.options.output.stdout.label=true");
      default ->
          into.add(
              setting.directive(),
              setting.option() + (setting.value() == null ? "" : "=" + setting.value()));
    }
  }
}
