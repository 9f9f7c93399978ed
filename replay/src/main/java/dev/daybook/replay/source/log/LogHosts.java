package dev.daybook.replay.source.log;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The hosts that a log's jobs ran on, as nodes of which nothing else is known. */
final class LogHosts {
  private static final Inventory.Traits UNKNOWN =
      new Inventory.Traits(IdSet.EMPTY, IdSet.EMPTY, IdSet.EMPTY, 0, "", List.of(), false);
  private static final Pattern DIGITS = Pattern.compile("\\d+");
  private static final int MAX_SHARES_REMEMBERED = 1 << 20;

  private final Inventory inventory;
  private final Map<String, ResourceSet.Share> shares = new HashMap<>();
  private final Map<String, JobEvent.Alloc> remembered = new HashMap<>();
  private long sharesRemembered;

  LogHosts(Set<String> names) {
    List<Inventory.Host> hosts = new ArrayList<>();
    names.stream()
        .map(name -> Map.entry(numbersAligned(name) + " " + name, name))
        .sorted(Map.Entry.comparingByKey())
        .forEach(name -> hosts.add(new Inventory.Host(hosts.size(), name.getValue(), UNKNOWN)));
    hosts.forEach(
        host ->
            shares.put(
                host.name(),
                new ResourceSet.Share(host.rank(), host.name(), IdSet.EMPTY, IdSet.EMPTY, 0)));
    inventory = new Inventory(List.copyOf(hosts));
  }

  /** So that node9 sorts before node10. */
  private static String numbersAligned(String name) {
    return DIGITS
        .matcher(name)
        .replaceAll(
            number -> "0".repeat(Math.max(0, 12 - number.group().length())) + number.group());
  }

  Inventory inventory() {
    return inventory;
  }

  /** The hosts of a hostlist, with no cores named. Jobs on the same hosts share one. */
  synchronized JobEvent.Alloc alloc(String hostlist) {
    if (sharesRemembered > MAX_SHARES_REMEMBERED) {
      remembered.clear();
      sharesRemembered = 0;
    }
    return remembered.computeIfAbsent(
        hostlist,
        unused -> {
          List<ResourceSet.Share> held =
              Hostlist.expand(hostlist).stream()
                  .distinct()
                  .map(this::shareOf)
                  .sorted(Comparator.comparingInt(ResourceSet.Share::rank))
                  .toList();
          sharesRemembered += held.size() + 16L;
          return new JobEvent.Alloc(
              new ResourceSet(held, 0, Map.of(), Timestamp.EPOCH, Timestamp.NEVER));
        });
  }

  /** A job's cores on each host, in the order of its R. */
  List<Integer> coresByRank(LoggedJob job) {
    if (job.coresByHost.size() < 2) {
      return job.coresByHost;
    }
    List<String> names = Hostlist.expand(job.hosts);
    return IntStream.range(0, names.size())
        .boxed()
        .sorted(Comparator.comparingInt(at -> shareOf(names.get(at)).rank()))
        .map(job.coresByHost::get)
        .toList();
  }

  private ResourceSet.Share shareOf(String host) {
    return requireNonNull(shares.get(host));
  }
}
