package dev.daybook.backend.attached.resources;

import dev.daybook.scheduler.command.AlignInstance;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The nodes of a Flux instance, and what may change of them but their availability.
 *
 * @param all the excluded ranks too, so that a configuration may name them
 */
record InstanceNodes(ResourceSet all, IdSet excluded) {
  static InstanceNodes of(ResourceSet acquired) {
    return new InstanceNodes(acquired, IdSet.EMPTY);
  }

  /** The brokers' hosts, in rank order, with no cores. */
  static InstanceNodes undiscovered(List<String> hosts) {
    List<ResourceSet.Share> shares =
        IntStream.range(0, hosts.size())
            .mapToObj(
                rank -> new ResourceSet.Share(rank, hosts.get(rank), IdSet.EMPTY, IdSet.EMPTY, 0))
            .toList();
    return of(new ResourceSet(shares, 0, Map.of(), Timestamp.EPOCH, Timestamp.NEVER));
  }

  /** Adds the excluded ranks of an answer of {@code resource.status}. */
  InstanceNodes withExcluded(Fields status) {
    IdSet ranks = RankAvailability.ids(status, "exclude").minus(all.ranks());
    if (ranks.isEmpty()) {
      return this;
    }
    List<ResourceSet.Share> shares =
        Stream.concat(
                all.shares().stream(),
                ResourceSet.fromJson(status.object("R").node()).shares().stream()
                    .filter(share -> ranks.contains(share.rank())))
            .sorted(Comparator.comparingInt(ResourceSet.Share::rank))
            .toList();
    return new InstanceNodes(
        new ResourceSet(shares, 0, all.properties(), all.start(), all.expiration()), ranks);
  }

  /** Takes a later response of {@code resource.acquire}. Empty if it is about none of this. */
  Optional<InstanceNodes> after(Fields response) {
    if (Stream.of("property-add", "property-remove", "expiration").noneMatch(response::has)) {
      return Optional.empty();
    }
    Map<String, IdSet> properties = new HashMap<>(all.properties());
    Fields added = response.optionalObject("property-add");
    added
        .keys()
        .forEach(name -> properties.merge(name, RankAvailability.ids(added, name), IdSet::union));
    Fields removed = response.optionalObject("property-remove");
    for (String name : removed.keys()) {
      properties.computeIfPresent(
          name, (unused, had) -> had.minus(RankAvailability.ids(removed, name)));
    }
    Timestamp expiration = all.expiration();
    if (response.has("expiration")) {
      double seconds = response.number("expiration");
      expiration = seconds > 0 ? Timestamp.ofSeconds(seconds) : Timestamp.NEVER;
    }
    return Optional.of(
        new InstanceNodes(
            new ResourceSet(all.shares(), 0, properties, all.start(), expiration), excluded));
  }

  Inventory inventory() {
    return Inventory.of(all, excluded);
  }

  AlignInstance alignment() {
    return new AlignInstance(all.properties(), all.expiration());
  }
}
