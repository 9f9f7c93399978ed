package dev.daybook.backend.attached;

import dev.daybook.backend.attached.broker.Broker;
import dev.daybook.backend.rpc.Router;
import dev.daybook.backend.rpc.jobcontrol.ShellTopics;

/** Passes to Flux what the daemon's own socket is asked, where only Flux can answer. */
public final class Forwarding {
  private Forwarding() {}

  public static void addTo(Router own, Broker broker) {
    own.openToGuests().addBulky("job-ingest.submit", broker::forward);
    own.divert(
        "job-info.eventlog-watch", call -> isFluxs(call.fields().text("path")), broker::forward);
    own.divert(
        "job-info.lookup",
        call -> call.fields().texts("keys").stream().anyMatch(Forwarding::isFluxs),
        broker::forward);
    own.openToGuests().add(ShellTopics.STDIN, broker::forward);
    own.openToGuests().add(ShellTopics.TERMINAL, broker::forward);
  }

  /** What a job's shells write, and J as it was signed. */
  private static boolean isFluxs(String key) {
    return key.startsWith("guest.") || key.equals("J");
  }
}
