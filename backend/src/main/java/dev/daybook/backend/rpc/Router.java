package dev.daybook.backend.rpc;

import static java.util.Objects.requireNonNull;

import dev.daybook.protocol.Errno;
import dev.daybook.statemachine.format.FormatException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Which handler serves which topic, and for whom: a topic is the owner's alone unless it was added
 * through {@link #openToGuests}. Handlers run on the connection's thread, and must not block.
 */
public final class Router {
  /** Parsed JSON takes many times the memory of its text. */
  private static final int MAX_GUEST_PAYLOAD_BYTES = 64 << 10;

  /**
   * These have their own way with an outage, or come from Flux's modules, which do not ask twice.
   */
  private static final Set<String> SERVED_IN_AN_OUTAGE =
      Set.of("daybook.status", "job-manager.detach", "job-manager.events-journal");

  private record Route(Consumer<Call> handler, boolean isOpen, boolean isBulky) {}

  private final Map<String, Route> routes;
  private final Map<Pattern, Route> families;
  private final CostlyRequestQueue turns;
  private final Outages outages;
  private final boolean addsOpen;

  public Router(Outages outages) {
    this(new HashMap<>(), new HashMap<>(), new CostlyRequestQueue(), outages, false);
  }

  private Router(
      Map<String, Route> routes,
      Map<Pattern, Route> families,
      CostlyRequestQueue turns,
      Outages outages,
      boolean addsOpen) {
    this.outages = outages;
    this.turns = turns;
    this.routes = routes;
    this.families = families;
    this.addsOpen = addsOpen;
  }

  /**
   * This router, as a view that adds topics which guests may use too. The handler of such a topic
   * must itself check that a job is the caller's.
   */
  public Router openToGuests() {
    return new Router(routes, families, turns, outages, true);
  }

  public void add(String topic, Consumer<Call> handler) {
    routes.put(topic, new Route(handler, addsOpen, false));
  }

  /** Every topic of some form. */
  public void add(Pattern topics, Consumer<Call> handler) {
    families.put(topics, new Route(handler, addsOpen, false));
  }

  /**
   * A topic whose cost grows with the cluster, its jobs or a file; see {@link CostlyRequestQueue}.
   */
  public void addCostly(String topic, Consumer<Call> handler) {
    add(topic, call -> serveCostly(call, handler));
  }

  /** For a handler that finds only some of its requests to be costly. */
  public void serveCostly(Call call, Consumer<Call> rest) {
    turns.serve(call, rest);
  }

  /** A topic whose requests may fill a frame, even a guest's. */
  public void addBulky(String topic, Consumer<Call> handler) {
    routes.put(topic, new Route(handler, addsOpen, true));
  }

  /** A topic that streams, with the {@code -cancel} topic that ends its streams. */
  public void addStream(String topic, Consumer<Call> handler) {
    add(topic, handler);
    add(topic + "-cancel", Call::cancelStream);
  }

  /** Gives some of a topic's calls to another handler. Who may call it stays the same. */
  public void divert(String topic, Predicate<Call> which, Consumer<Call> handler) {
    Route usual = requireNonNull(routes.get(topic));
    routes.put(
        topic,
        new Route(
            call -> (which.test(call) ? handler : usual.handler()).accept(call),
            usual.isOpen(),
            usual.isBulky()));
  }

  /** Serves a topic under a second name as well, to the same callers. */
  public void alias(String otherName, String topic) {
    routes.put(otherName, requireNonNull(routes.get(topic)));
  }

  /** A router with the same handlers, to which others can be added without changing this one. */
  public Router copy() {
    return new Router(new HashMap<>(routes), new HashMap<>(families), turns, outages, addsOpen);
  }

  /** The topics that were added by name. */
  public Set<String> topics() {
    return Set.copyOf(routes.keySet());
  }

  /** A new set of the first words of the topics so far. */
  public Set<String> services() {
    Set<String> names = new TreeSet<>();
    routes.keySet().forEach(topic -> names.add(topic.substring(0, topic.indexOf('.'))));
    return names;
  }

  void route(String topic, Call call) {
    Route named = routes.get(topic);
    Route route = named != null ? named : family(topic);
    if (!route.isOpen()) {
      call.caller().requireOwner();
    }
    if (!call.caller().isOwner()
        && !route.isBulky()
        && call.request().payload().remaining() > MAX_GUEST_PAYLOAD_BYTES) {
      throw new RpcException(Errno.EOVERFLOW, "the request is over a guest's limit of 64 KiB");
    }
    if (call.request().wantsResponse() && !SERVED_IN_AN_OUTAGE.contains(topic)) {
      outages.admit(call);
    }
    route.handler().accept(call);
  }

  private Route family(String topic) {
    for (Map.Entry<Pattern, Route> family : families.entrySet()) {
      if (family.getKey().matcher(topic).matches()) {
        return family.getValue();
      }
    }
    throw new RpcException(
        Errno.ENOSYS,
        "Daybook does not serve "
            + FormatException.quote(topic)
            + "; docs/flux.md lists what works");
  }
}
