package dev.daybook.statemachine.resource;

/** An amount of a node, or of many, without saying which cores or GPUs. */
public record Capacity(long cores, long gpus, long memoryBytes) {
  public static final Capacity NONE = new Capacity(0, 0, 0);

  public Capacity plus(Capacity other) {
    return new Capacity(cores + other.cores, gpus + other.gpus, memoryBytes + other.memoryBytes);
  }

  public Capacity minus(Capacity other) {
    return new Capacity(cores - other.cores, gpus - other.gpus, memoryBytes - other.memoryBytes);
  }

  public Capacity times(long count) {
    return new Capacity(cores * count, gpus * count, memoryBytes * count);
  }

  /** How many times a unit, which has at least one core, fits into this. */
  public long holds(Capacity unit) {
    long count = cores / unit.cores;
    if (unit.gpus > 0) {
      count = Math.min(count, gpus / unit.gpus);
    }
    if (unit.memoryBytes > 0) {
      count = Math.min(count, memoryBytes / unit.memoryBytes);
    }
    return Math.max(0, count);
  }
}
