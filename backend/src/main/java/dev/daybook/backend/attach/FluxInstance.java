package dev.daybook.backend.attach;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.broker.Broker;
import dev.daybook.backend.kvs.Kvs;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the instance to attach to, and checks that Daybook can manage it. It blocks. */
public final class FluxInstance {
  private static final Logger LOG = LoggerFactory.getLogger(FluxInstance.class);
  private static final String LOCAL = "local://";
  private static final Pattern VERSION = Pattern.compile("(\\d{1,4})\\.(\\d{1,4}).*");

  /** Flux has no 1.0 yet, so any minor version may change what its modules say to each other. */
  private static final int TESTED_MINOR = 88;

  private FluxInstance() {}

  /** The broker's socket: that of FLUX_URI or, if that is empty, of the system instance. */
  public static Path socketOf(String fluxUri) throws IOException {
    if (fluxUri.isEmpty()) {
      return Path.of("/run/flux/local");
    }
    if (!fluxUri.startsWith(LOCAL)) {
      throw new IOException(
          "FLUX_URI is "
              + FormatException.quote(fluxUri)
              + "; attach on the host of rank 0, with a local:// URI");
    }
    return Path.of(fluxUri.substring(LOCAL.length()));
  }

  public static void check(Broker broker, long userid) throws IOException {
    String rank = attribute(broker, "rank");
    if (!rank.equals("0")) {
      throw new IOException(
          "FLUX_URI names the broker of rank " + rank + "; attach to that of rank 0");
    }
    String owner = attribute(broker, "security.owner");
    if (!owner.equals(Long.toString(userid))) {
      throw new IOException(
          "the Flux instance belongs to user " + owner + "; run daybook serve as that user");
    }
    checkVersion(attribute(broker, "version"));
  }

  private static void checkVersion(String version) throws IOException {
    Matcher parts = VERSION.matcher(version);
    int minor =
        parts.matches() && parts.group(1).equals("0")
            ? Integer.parseInt(parts.group(2))
            : Integer.MAX_VALUE;
    if (minor < TESTED_MINOR) {
      throw new IOException(
          "this is flux-core " + version + "; attached mode needs 0." + TESTED_MINOR + " or later");
    }
    if (minor > TESTED_MINOR) {
      LOG.warn(
          "This is flux-core {}, and attached mode was tested only with 0.{}",
          version,
          TESTED_MINOR);
    }
  }

  /** The instance's own TOML, as JSON. */
  public static JsonNode configuration(Broker broker) throws IOException {
    return Broker.await("read Flux's configuration", broker.call("config.get", null));
  }

  /** The job manager that would have run the instance's own scripts is gone, so ours must. */
  public static void requireScriptsOf(JsonNode fluxs, JsonNode ours) {
    for (String script : List.of("prolog", "epilog", "housekeeping")) {
      if (fluxs.path("job-manager").has(script) && !ours.path("job-manager").has(script)) {
        throw new FormatException(
            "job-manager."
                + script
                + " is in Flux's configuration but not in Daybook's, so it would never run; "
                + (script.equals("housekeeping")
                    ? "make it part of the epilog"
                    : "put it in both"));
      }
    }
  }

  /** The highest id that Flux's own job manager gave, if the instance once had one. */
  public static JobId lastIdOfFlux(Kvs kvs) throws IOException {
    return new JobId(
        Broker.await("read Flux's KVS", kvs.lookup("checkpoint.job-manager"))
            .map(text -> Json.parse(text).path("max_jobid").asLong())
            .orElse(0L));
  }

  private static String attribute(Broker broker, String name) throws IOException {
    return Broker.await(
            "ask Flux for its " + name, broker.call("attr.get", Json.object().put("name", name)))
        .path("value")
        .asText();
  }
}
