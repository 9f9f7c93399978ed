package dev.daybook.scheduler.config;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.NodeNames;
import dev.daybook.statemachine.format.Sizes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code [resource]} table. As in Flux, a host may be in several entries, whose cores,
 * GPUs and properties add up; ranks follow the order in which hosts first appear.
 */
final class InventoryConfig {
  /** With these, an allocation of every node still fits in one record. */
  static final int MAX_NODES = 32_768;

  private static final int MAX_ID = (1 << 20) - 1;
  private static final Pattern HOST = Pattern.compile("[\\w.-]{1,64}");

  private static final Inventory.Traits BARE =
      new Inventory.Traits(IdSet.EMPTY, IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);

  private InventoryConfig() {}

  private static Map<String, Inventory.Traits> entries(Fields resource) {
    Map<String, Inventory.Traits> hosts = new LinkedHashMap<>();
    if (resource.node().path("config").isObject()) {
      throw resource.error("config", "write its heading with two brackets: [[resource.config]]");
    }
    for (Fields entry : resource.objects("config")) {
      entry.allowOnly("hosts", "cores", "gpus", "memory", "system-cores", "rack", "properties");
      Map<Inventory.Traits, Inventory.Traits> merged = new HashMap<>();
      for (String host : entry.parse("hosts", InventoryConfig::hosts)) {
        hosts.put(
            host,
            merged.computeIfAbsent(
                hosts.getOrDefault(host, BARE), earlier -> merge(earlier, entry)));
      }
      if (hosts.size() > MAX_NODES) {
        throw entry.error("hosts", "more than " + MAX_NODES + " nodes in all");
      }
    }
    return hosts;
  }

  static Inventory parse(Fields resource, Inventory.@Nullable Host thisHost) {
    if (resource.has("path")) {
      throw resource.error("path", "only Flux reads it; describe the nodes in resource.config");
    }
    Map<String, Inventory.Traits> hosts = entries(resource);
    if (hosts.isEmpty()) {
      if (thisHost == null) {
        throw resource.expected("config", "the nodes of the machine");
      }
      hosts.put(thisHost.name(), thisHost.traits());
    }
    List<Inventory.Host> ranked = new ArrayList<>();
    hosts.forEach(
        (name, traits) -> {
          if (traits.cores().isEmpty()) {
            throw resource.error(
                "config", name + " has no cores; give them as an idset, such as cores = \"0-47\"");
          }
          ranked.add(new Inventory.Host(ranked.size(), name, traits));
        });
    resource.parse("exclude", targets -> requireKnown(targets, new Inventory(ranked)), "");
    return finish(resource, ranked);
  }

  /**
   * Gives Flux's nodes the system cores, memory and racks of their hosts. All else is Flux's, and
   * hosts that it does not have are passed over: one file may serve several instances.
   */
  static Inventory annotate(Fields resource, Inventory nodes) {
    if (nodes.hosts().size() > MAX_NODES) {
      throw new FormatException(
          "Flux has more than " + MAX_NODES + " nodes, which is Daybook's limit");
    }
    Map<String, Inventory.Traits> entries = entries(resource);
    Map<Inventory.Traits, Inventory.Traits> alike = new HashMap<>();
    List<Inventory.Host> hosts = new ArrayList<>();
    for (Inventory.Host host : nodes.hosts()) {
      Inventory.Traits given = host.traits();
      Inventory.Traits ours = entries.getOrDefault(NodeNames.hostOf(host.name()), given);
      var traits =
          new Inventory.Traits(
              given.cores(),
              ours.systemCores(),
              given.gpus(),
              ours.memoryBytes(),
              ours.rack(),
              given.properties(),
              given.excluded());
      hosts.add(
          new Inventory.Host(
              host.rank(), host.name(), alike.computeIfAbsent(traits, first -> first)));
    }
    return finish(resource, hosts);
  }

  private static Inventory finish(Fields resource, List<Inventory.Host> hosts) {
    hosts.forEach(host -> checkSystemCores(resource, host.name(), host.traits()));
    Predicate<Inventory.Host> excluded =
        resource.parse("exclude", InventoryConfig::among, host -> false);
    return new Inventory(
        hosts.stream()
            .map(
                host ->
                    excluded.test(host)
                        ? new Inventory.Host(host.rank(), host.name(), exclude(host.traits()))
                        : host)
            .toList());
  }

  /** Whether some targets are an idset, rather than a hostlist. */
  static boolean areRanks(String targets) {
    return targets.matches("[\\[\\]\\d,-]*");
  }

  private static Predicate<Inventory.Host> among(String targets) {
    if (areRanks(targets)) {
      IdSet ranks = IdSet.parse(targets);
      return host -> ranks.contains(host.rank());
    }
    Set<String> names = Set.copyOf(Hostlist.expand(targets));
    return host -> names.contains(host.name()) || names.contains(NodeNames.hostOf(host.name()));
  }

  /** Returns the targets, if each of them is a node. */
  static String requireKnown(String targets, Inventory inventory) {
    if (areRanks(targets)) {
      IdSet unknown = IdSet.parse(targets).minus(inventory.toResourceSet().ranks());
      if (!unknown.isEmpty()) {
        throw new FormatException("no node has rank " + unknown.last());
      }
      return targets;
    }
    Set<String> unknown = new LinkedHashSet<>(Hostlist.expand(targets));
    for (Inventory.Host host : inventory.hosts()) {
      unknown.remove(host.name());
      unknown.remove(NodeNames.hostOf(host.name()));
    }
    if (!unknown.isEmpty()) {
      throw new FormatException(
          FormatException.quote(unknown.iterator().next()) + " is not one of the cluster's hosts");
    }
    return targets;
  }

  private static List<String> hosts(String hostlist) {
    List<String> hosts = Hostlist.expand(hostlist);
    if (hosts.isEmpty() || hosts.size() > MAX_NODES) {
      throw new FormatException("expected 1 to " + MAX_NODES + " hosts, got " + hosts.size());
    }
    for (String host : hosts) {
      if (!HOST.matcher(host).matches()) {
        throw new FormatException(
            FormatException.quote(host) + " is not a host name of up to 64 characters");
      }
    }
    return hosts;
  }

  private static Inventory.Traits merge(Inventory.Traits earlier, Fields entry) {
    SortedSet<String> properties = new TreeSet<>(earlier.properties());
    for (String property : entry.texts("properties")) {
      try {
        Constraint.checkPropertyName(property);
      } catch (FormatException e) {
        throw entry.error("properties", String.valueOf(e.getMessage()));
      }
      properties.add(property);
    }
    return new Inventory.Traits(
        earlier.cores().union(ids(entry, "cores")),
        earlier.systemCores().union(ids(entry, "system-cores")),
        earlier.gpus().union(ids(entry, "gpus")),
        memory(entry, earlier.memoryBytes()),
        entry.parse("rack", Function.identity(), earlier.rack()),
        List.copyOf(properties),
        false);
  }

  private static long memory(Fields entry, long earlier) {
    if (entry.node().path("memory").isNumber()) {
      throw entry.expected("memory", "a size in quotes and with its unit, such as \"256G\"");
    }
    return entry.parse("memory", Sizes::parseBytes, earlier);
  }

  private static IdSet ids(Fields entry, String key) {
    if (entry.has(key) && !entry.node().get(key).isTextual()) {
      // To be told only to quote it would turn 48 cores into the one core "48".
      throw entry.expected(key, "ids in quotes, such as \"0-3\" for four");
    }
    IdSet ids = entry.parse(key, IdSet::parse, IdSet.EMPTY);
    if (!ids.isEmpty() && ids.last() > MAX_ID) {
      throw entry.error(key, "ids go up to " + MAX_ID);
    }
    return ids;
  }

  private static void checkSystemCores(Fields resource, String host, Inventory.Traits traits) {
    if (!traits.cores().isEmpty()
        && (!traits.cores().containsAll(traits.systemCores())
            || traits.cores().equals(traits.systemCores()))) {
      throw resource.error(
          "config",
          "the system-cores of "
              + host
              + " must be some, but not all, of its cores ("
              + traits.cores()
              + ")");
    }
  }

  private static Inventory.Traits exclude(Inventory.Traits traits) {
    return new Inventory.Traits(
        traits.cores(),
        traits.systemCores(),
        traits.gpus(),
        traits.memoryBytes(),
        traits.rack(),
        traits.properties(),
        true);
  }
}
