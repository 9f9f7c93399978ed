package dev.daybook.scheduler.port;

import dev.daybook.scheduler.config.DispatchConfig;
import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.Phase;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The scripts that a site can run around each job. */
public enum SiteScript {
  PROLOG,
  EPILOG,
  HOUSEKEEPING;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public @Nullable ScriptConfig settingsIn(DispatchConfig config) {
    return switch (this) {
      case PROLOG -> config.prolog();
      case EPILOG -> config.epilog();
      case HOUSEKEEPING -> config.housekeeping();
    };
  }

  /** Housekeeping begins only once its job is over. */
  public Phase phaseOf(Job job) {
    return switch (this) {
      case PROLOG -> job.prolog();
      case EPILOG -> job.epilog();
      case HOUSEKEEPING -> Phase.NOT_BEGUN;
    };
  }
}
