package dev.daybook.scheduler.config;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Constraint;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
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
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the {@code [resource]} table. As in Flux, a host may be in several entries, whose cores,
 * GPUs and properties add up; ranks follow the order in which hosts first appear.
 */
final class InventoryConfig {
  /** With these, an allocation of every node still fits in one record. */
  static final int MAX_NODES = 32_768;

  private static final int MAX_ID = 65_535;
  private static final Pattern HOST = Pattern.compile("[\\w.-]{1,64}");

  private static final Inventory.Traits BARE =
      new Inventory.Traits(IdSet.EMPTY, IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);

  private InventoryConfig() {}

  static Inventory parse(Fields resource, Inventory.@Nullable Host thisHost) {
    Map<String, Inventory.Traits> hosts = new LinkedHashMap<>();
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
    if (hosts.isEmpty()) {
      if (thisHost == null) {
        throw resource.expected("config", "the nodes of the machine");
      }
      hosts.put(thisHost.name(), thisHost.traits());
    }
    IdSet excluded =
        resource.parse(
            "exclude", targets -> ranksOf(targets, List.copyOf(hosts.keySet())), IdSet.EMPTY);
    List<Inventory.Host> ranked = new ArrayList<>();
    hosts.forEach(
        (name, traits) -> {
          check(resource, name, traits);
          ranked.add(
              new Inventory.Host(
                  ranked.size(),
                  name,
                  excluded.contains(ranked.size()) ? exclude(traits) : traits));
        });
    return new Inventory(List.copyOf(ranked));
  }

  /** The ranks that an idset or a hostlist names, among hosts in rank order. */
  static IdSet ranksOf(String targets, List<String> hosts) {
    if (targets.matches("[\\[\\]\\d,-]*")) {
      IdSet ranks = IdSet.parse(targets);
      if (!ranks.isEmpty() && ranks.last() >= hosts.size()) {
        throw new FormatException("no node has rank " + ranks.last());
      }
      return ranks;
    }
    Set<String> unknown = new LinkedHashSet<>(Hostlist.expand(targets));
    IdSet ranks =
        IdSet.of(
            IntStream.range(0, hosts.size())
                .filter(rank -> unknown.remove(hosts.get(rank)))
                .toArray());
    if (!unknown.isEmpty()) {
      throw new FormatException(
          FormatException.quote(unknown.iterator().next()) + " is not in resource.config");
    }
    return ranks;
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
        entry.parse("memory", Sizes::parseBytes, earlier.memoryBytes()),
        entry.parse("rack", Function.identity(), earlier.rack()),
        List.copyOf(properties),
        false);
  }

  private static IdSet ids(Fields entry, String key) {
    IdSet ids = entry.parse(key, IdSet::parse, IdSet.EMPTY);
    if (!ids.isEmpty() && ids.last() > MAX_ID) {
      throw entry.error(key, "ids go up to " + MAX_ID);
    }
    return ids;
  }

  private static void check(Fields resource, String host, Inventory.Traits traits) {
    if (traits.cores().isEmpty()) {
      throw resource.error(
          "config", host + " has no cores; give them as an idset, such as cores = \"0-47\"");
    }
    if (!traits.cores().containsAll(traits.systemCores())
        || traits.cores().equals(traits.systemCores())) {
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
