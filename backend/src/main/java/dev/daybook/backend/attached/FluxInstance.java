package dev.daybook.backend.attached;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Path;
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

  /** The broker's state in which it cancels the running jobs. */
  private static final int STATE_CLEANUP = 6;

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

  /** Runs an action when the broker begins to shut down, or at once if it has. */
  public static void whenShuttingDown(Broker broker, Runnable action) {
    broker.stream(
        Broker.ANY_RANK,
        "state-machine.monitor",
        Json.object().put("final", STATE_CLEANUP),
        response -> {
          if (response.errnum() == 0 && response.json().path("state").asInt() >= STATE_CLEANUP) {
            action.run();
          }
        });
  }

  static String attribute(Broker broker, String name) throws IOException {
    return Broker.await(
            "ask Flux for its " + name, broker.call("attr.get", Json.object().put("name", name)))
        .path("value")
        .asText();
  }
}
