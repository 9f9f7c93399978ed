package dev.daybook.replay.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.daybook.statemachine.format.Hostlist;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.job.Job;
import dev.daybook.statemachine.job.JobState;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;

/** The timeline's rows: one for each node, then lanes for jobs whose nodes are not recorded. */
final class Rows {
  /**
   * A node.
   *
   * @param cores those that jobs may use; 0 if no inventory says
   * @param width one more than its highest core id
   */
  record Host(String name, int rank, long cores, int width, String rack) {}

  private record Lane(int row, Timestamp freeAt) {}

  private final List<Host> hosts;
  private final Map<String, Integer> rowOfHost = new HashMap<>();
  private final Map<JobId, Integer> laneOfJob = new HashMap<>();
  private final Queue<Lane> lanes =
      new PriorityQueue<>(Comparator.comparing(Lane::freeAt).thenComparing(Lane::row));

  Rows(Collection<Host> inventory, List<Job> jobs) {
    Map<String, Host> known = new HashMap<>();
    inventory.forEach(host -> known.put(host.name, host));
    List<Job> unplaced = new ArrayList<>();
    for (Job job : jobs) {
      List<ResourceSet.Share> shares = sharesOf(job);
      if (shares.isEmpty() && job.entered(JobState.RUN) != null) {
        unplaced.add(job);
      }
      for (ResourceSet.Share share : shares) {
        Host host = known.get(share.host());
        if (host == null || (host.cores == 0 && host.width < width(share.cores()))) {
          known.put(
              share.host(), new Host(share.host(), share.rank(), 0, width(share.cores()), ""));
        }
      }
    }
    hosts =
        known.values().stream()
            .sorted(Comparator.comparing(Host::rank).thenComparing(Host::name))
            .toList();
    hosts.forEach(host -> rowOfHost.put(host.name, rowOfHost.size()));
    unplaced.sort(Comparator.comparing(job -> requireNonNull(job.entered(JobState.RUN))));
    unplaced.forEach(this::giveLane);
  }

  static int width(IdSet cores) {
    return cores.stream().max().orElse(0) + 1;
  }

  static List<ResourceSet.Share> sharesOf(Job job) {
    return job.wasAllocated() ? job.grantedResources().shares() : List.of();
  }

  int of(String host) {
    return requireNonNull(rowOfHost.get(host));
  }

  /**
   * Where a job ran, as four numbers for each block: its first row, its number of rows, its first
   * core and its number of cores. No cores means whole rows.
   */
  ArrayNode placement(Job job) {
    ArrayNode json = Json.array();
    Integer lane = laneOfJob.get(job.id());
    if (lane != null) {
      return json.add(lane).add(1).add(0).add(0);
    }
    List<ResourceSet.Share> shares = sharesOf(job);
    for (int first = 0, count; first < shares.size(); first += count) {
      ResourceSet.Share share = shares.get(first);
      int row = of(share.host());
      count = 1;
      while (first + count < shares.size()
          && of(shares.get(first + count).host()) == row + count
          && shares.get(first + count).cores().equals(share.cores())) {
        count++;
      }
      addBlocks(json, row, count, share.cores().stream().toArray());
    }
    return json;
  }

  /** Whether a job that has changed since these rows were made still has its place in them. */
  boolean places(Job job) {
    List<ResourceSet.Share> shares = sharesOf(job);
    return shares.isEmpty()
        ? job.entered(JobState.RUN) == null || laneOfJob.containsKey(job.id())
        : shares.stream().allMatch(share -> rowOfHost.containsKey(share.host()));
  }

  String hostlist() {
    return Hostlist.compress(hosts.stream().map(Host::name).toList());
  }

  ArrayNode toJson() {
    ArrayNode json = Json.array();
    hosts.forEach(
        host -> json.addArray().add(host.name).add(host.cores).add(host.width).add(host.rack));
    lanes.forEach(lane -> json.addArray().add("").add(0).add(1).add(""));
    return json;
  }

  private void addBlocks(ArrayNode json, int row, int rows, int[] cores) {
    if (cores.length == 0 || cores.length == hosts.get(row).cores) {
      json.add(row).add(rows).add(0).add(0);
      return;
    }
    for (int first = 0, count; first < cores.length; first += count) {
      count = 1;
      while (first + count < cores.length && cores[first + count] == cores[first] + count) {
        count++;
      }
      json.add(row).add(rows).add(cores[first]).add(count);
    }
  }

  private void giveLane(Job job) {
    Timestamp start = requireNonNull(job.entered(JobState.RUN));
    int row =
        lanes.isEmpty() || lanes.element().freeAt.isAfter(start)
            ? hosts.size() + lanes.size()
            : lanes.remove().row;
    lanes.add(new Lane(row, requireNonNullElse(job.entered(JobState.INACTIVE), Timestamp.NEVER)));
    laneOfJob.put(job.id(), row);
  }
}
