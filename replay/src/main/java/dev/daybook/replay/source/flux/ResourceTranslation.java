package dev.daybook.replay.source.flux;

import dev.daybook.statemachine.codec.ResourceCodec;
import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.Node;
import dev.daybook.statemachine.resource.NodeState;
import dev.daybook.statemachine.state.State;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** Turns Flux's resource events into cluster events, one run of the instance at a time. */
final class ResourceTranslation {
  /** A restart's {@code downSince} is not known yet: it depends on the jobs' events too. */
  record Step(Timestamp time, ClusterEvent event) {}

  private final Recording recording;
  private final List<Step> steps = new ArrayList<>();
  private final State state = new State();
  private Timestamp time = Timestamp.EPOCH;
  private ClusterEventType loss = ClusterEventType.DOWN;

  private ResourceTranslation(Recording recording) {
    this.recording = recording;
  }

  /** The nodes are defined by the time of the first job, even if their own record starts later. */
  static List<Step> of(Recording recording, Timestamp firstJob) {
    ResourceTranslation translation = new ResourceTranslation(recording);
    List<EventlogLine> log = recording.resourceLog;
    if (firstJob.isBefore(log.isEmpty() ? Timestamp.NEVER : log.get(0).time())) {
      translation.time = firstJob;
      translation.define(firstJob);
    }
    runs(log).forEach(translation::run);
    return translation.steps;
  }

  /** A dump has no {@code restart}, but each start defines the resources once. */
  private static List<List<EventlogLine>> runs(List<EventlogLine> log) {
    List<List<EventlogLine>> runs = new ArrayList<>();
    boolean defined = false;
    for (EventlogLine line : log) {
      if (runs.isEmpty() || isRestart(line) || (defined && isDefinition(line))) {
        runs.add(new ArrayList<>());
        defined = false;
      }
      defined |= isDefinition(line);
      runs.get(runs.size() - 1).add(line);
    }
    return runs;
  }

  private static boolean isRestart(EventlogLine line) {
    return line.is("restart") || line.is("resource-init");
  }

  private static boolean isDefinition(EventlogLine line) {
    return line.is("resource-define") && !method(line).equals("reload");
  }

  private static String method(EventlogLine definition) {
    return definition.context().node().path("method").asText();
  }

  private void run(List<EventlogLine> run) {
    EventlogLine first = run.get(0);
    time = Timestamp.max(time, first.time());
    if (isRestart(first) || isDefinition(first)) {
      post(new ClusterEvent.Restart(time));
    }
    Optional<EventlogLine> definition =
        run.stream().filter(ResourceTranslation::isDefinition).findFirst();
    define(definition.orElse(first).time());
    boolean configured = definition.map(line -> method(line).equals("configuration")).orElse(true);
    loss = configured ? ClusterEventType.DOWN : ClusterEventType.SHRINK;
    change(ClusterEventType.GROW, state.resources().ranksIn(NodeState.SHRUNK), "");
    if (run.stream().anyMatch(line -> line.is("online"))
        && (isRestart(first) || isDefinition(first))) {
      change(ClusterEventType.DOWN, state.resources().all(), "not online yet");
    } else {
      change(ClusterEventType.UP, state.resources().ranksIn(NodeState.DOWN), "");
    }
    for (EventlogLine line : run) {
      time = Timestamp.max(time, line.time());
      try {
        take(line, line.context());
      } catch (FormatException e) {
        recording.warn(line.place() + ": passed over: " + e.getMessage());
      }
    }
  }

  private void take(EventlogLine line, Fields context) {
    switch (line.name()) {
      case "restart", "resource-init", "truncate" -> summary(context);
      case "online" -> online(ranks(context));
      case "offline" -> change(loss, ranks(context), "offline");
      case "drain" ->
          change(
              ClusterEventType.DRAIN,
              ranks(context),
              reason(context),
              (int) context.integer("overwrite", 0, 2, 1));
      case "undrain" -> change(ClusterEventType.UNDRAIN, ranks(context), reason(context));
      case "resource-define" -> {
        if (!isDefinition(line)) {
          define(line.time());
        }
      }
      default -> {} // Such as torpid and lively, for which a node has no state.
    }
  }

  /** The state of the nodes, where the events that led to it are gone. */
  private void summary(Fields context) {
    if (context.has("online")) {
      online(context.parse("online", IdSet::parse));
    }
    Fields drains = context.optionalObject("drain");
    IdSet drained = IdSet.EMPTY;
    for (String ranks : drains.keys()) {
      change(ClusterEventType.DRAIN, IdSet.parse(ranks), reason(drains.object(ranks)), 1);
      drained = drained.union(IdSet.parse(ranks));
    }
    if (context.has("drain")) {
      IdSet before =
          IdSet.of(
              state.resources().nodes().stream()
                  .filter(node -> node.status().drained() != null)
                  .mapToInt(Node::rank)
                  .toArray());
      change(ClusterEventType.UNDRAIN, before.minus(drained), "");
    }
  }

  private void online(IdSet ranks) {
    change(ClusterEventType.GROW, ranks.intersect(state.resources().ranksIn(NodeState.SHRUNK)), "");
    change(ClusterEventType.UP, ranks, "");
  }

  /**
   * Names are preferred, since a dump's R may number the hosts otherwise than an earlier run did.
   */
  private IdSet ranks(Fields context) {
    return context.has("nodelist")
        ? state.resources().named(context.parse("nodelist", Hostlist::expand))
        : context.parse("idset", IdSet::parse);
  }

  private static String reason(Fields context) {
    return context.text("reason", "");
  }

  /** By the R of that time or, lacking one, the next that is known. */
  private void define(Timestamp at) {
    Map.Entry<Timestamp, ResourceSet> known = recording.inventories.ceilingEntry(at);
    if (known == null) {
      defineByNames();
      return;
    }
    ResourceSet resources = known.getValue();
    if (!resources.shares().isEmpty() && resources.ranks().last() > ResourceCodec.MAX_RANK) {
      recording.warn("the nodes are left out: their ranks go above " + ResourceCodec.MAX_RANK);
      return;
    }
    Inventory inventory =
        new Inventory(resources.shares().stream().map(share -> host(share, resources)).toList());
    if (!inventory.equals(state.resources().inventory())) {
      post(new ClusterEvent.ResourceDefine(inventory));
    }
  }

  /** With no R, the nodes are those that the events mention. Their cores are not known. */
  private void defineByNames() {
    if (!state.resources().all().isEmpty()) {
      return;
    }
    SortedMap<Integer, String> names = new TreeMap<>();
    for (EventlogLine line : recording.resourceLog) {
      try {
        learnNames(line.context(), names);
      } catch (FormatException e) {
        // The warning comes when the line is read for its event.
      }
    }
    if (!names.isEmpty() && Set.copyOf(names.values()).size() == names.size()) {
      recording.warn(
          "the source has no R, so only the nodes that its events mention are known, and not their cores");
      var traits =
          new Inventory.Traits(IdSet.EMPTY, IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);
      post(
          new ClusterEvent.ResourceDefine(
              new Inventory(
                  names.entrySet().stream()
                      .map(name -> new Inventory.Host(name.getKey(), name.getValue(), traits))
                      .toList())));
    }
  }

  private static void learnNames(Fields context, Map<Integer, String> names) {
    IdSet ranks =
        context.parse(context.has("ranks") ? "ranks" : "idset", IdSet::parse, IdSet.EMPTY);
    for (String drained : context.optionalObject("drain").keys()) {
      ranks = ranks.union(IdSet.parse(drained));
    }
    List<String> hosts = context.parse("nodelist", Hostlist::expand, List.of());
    int[] numbers =
        ranks.isEmpty() || ranks.last() > ResourceCodec.MAX_RANK
            ? new int[0]
            : ranks.stream().toArray();
    for (int at = 0; at < numbers.length; at++) {
      if (hosts.size() == numbers.length) {
        names.put(numbers[at], hosts.get(at));
      } else {
        names.putIfAbsent(numbers[at], "rank" + numbers[at]);
      }
    }
  }

  private static Inventory.Host host(ResourceSet.Share share, ResourceSet all) {
    List<String> properties =
        all.properties().entrySet().stream()
            .filter(property -> property.getValue().contains(share.rank()))
            .map(Map.Entry::getKey)
            .toList();
    return new Inventory.Host(
        share.rank(),
        share.host(),
        new Inventory.Traits(share.cores(), IdSet.EMPTY, share.gpus(), 0, "", properties, false));
  }

  private void change(ClusterEventType type, IdSet ranks, String reason) {
    change(type, ranks, reason, 0);
  }

  private void change(ClusterEventType type, IdSet ranks, String reason, int overwrite) {
    IdSet known = ranks.intersect(state.resources().all());
    if (!known.isEmpty()) {
      post(
          new ClusterEvent.NodeChange(
              type,
              known,
              state.resources().nodelist(known),
              reason,
              overwrite,
              ClusterEvent.NodeChange.BY_FLUX));
    }
  }

  private void post(ClusterEvent event) {
    state.apply(time, event);
    steps.add(new Step(time, event));
  }
}
