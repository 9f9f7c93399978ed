package dev.daybook.scheduler.match;

import dev.daybook.statemachine.format.Sizes;
import dev.daybook.statemachine.resource.Capacity;
import java.util.List;
import java.util.function.ToLongFunction;

/** Says why a demand can never fit, in the terms in which a user asks for resources. */
final class Shortfall {
  private Shortfall() {}

  /** {@code sizes} are those of the nodes that the job may use. */
  static String of(Demand demand, List<Capacity> sizes) {
    if (sizes.isEmpty()) {
      return "no node matches its constraints and queue";
    }
    Capacity unit = demand.unit();
    String each = demand.request().nodes() > 0 ? " on each node" : " for each task";
    long cores = most(sizes, Capacity::cores);
    long gpus = most(sizes, Capacity::gpus);
    long memory = most(sizes, Capacity::memoryBytes);
    if (unit.memoryBytes() > memory) {
      return tooMuch(
          Sizes.format(unit.memoryBytes()) + " of memory" + each,
          memory == 0 ? "" : rounded(memory));
    }
    if (unit.gpus() > gpus) {
      return tooMuch(counted(unit.gpus(), "GPU") + each, gpus == 0 ? "" : "" + gpus);
    }
    if (unit.cores() > cores && demand.possibleUnits() == 0) {
      return tooMuch(counted(unit.cores(), "core") + each, "" + cores);
    }
    return "it asks for "
        + counted(demand.wanted(), demand.request().nodes() > 0 ? "node" : "task")
        + " with "
        + counted(unit.cores(), "core")
        + (unit.gpus() > 0 ? " and " + counted(unit.gpus(), "GPU") : "")
        + (unit.memoryBytes() > 0 ? " and " + Sizes.format(unit.memoryBytes()) + " of memory" : "")
        + (demand.wanted() > 1 ? " each" : "")
        + ", but even when idle, the nodes that it may use have room for "
        + demand.possibleUnits();
  }

  private static String tooMuch(String asked, String most) {
    return "it asks for "
        + asked
        + (most.isEmpty()
            ? ", but no node that it may use offers any"
            : ", but the most that a node offers it is " + most);
  }

  private static long most(List<Capacity> sizes, ToLongFunction<Capacity> measure) {
    return sizes.stream().mapToLong(measure).max().orElseThrow();
  }

  /** Down to whole megabytes, so that a user who asks for the figure gets it. */
  private static String rounded(long bytes) {
    return bytes % (1 << 30) == 0 ? (bytes >> 30) + "G" : (bytes >> 20) + "M";
  }

  private static String counted(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }
}
