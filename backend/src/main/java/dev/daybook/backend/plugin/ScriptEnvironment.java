package dev.daybook.backend.plugin;

import dev.daybook.scheduler.config.ScriptConfig;
import dev.daybook.scheduler.port.SiteScript;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.job.Job;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a prolog, an epilog or housekeeping is given, on this host or on a Flux instance's nodes.
 */
public final class ScriptEnvironment {
  public static final String PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

  private ScriptEnvironment() {}

  /** A script that was taken out of the configuration before it began has nothing left to do. */
  public static List<String> command(@Nullable ScriptConfig settings) {
    return settings == null ? List.of("true") : settings.command();
  }

  /** Nothing of the user's jobspec reaches a script, which has the daemon's rights. */
  public static Map<String, String> variables(Job job, SiteScript script) {
    ResourceSet resources = job.resources();
    return Map.of(
        "FLUX_JOB_ID", // Flux gives the id in these two forms.
        script == SiteScript.HOUSEKEEPING ? job.id().decimal() : job.id().f58Plain(),
        "FLUX_JOB_USERID",
        Long.toString(job.userid()),
        "FLUX_JOB_RANKS",
        resources.ranks().toString(),
        "FLUX_JOB_NODELIST",
        resources.nodelist(),
        "FLUX_JOB_NNODES",
        Integer.toString(resources.shares().size()));
  }
}
