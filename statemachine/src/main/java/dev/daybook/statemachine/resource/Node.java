package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One host, and what jobs hold of it. A shrunk one is outside the graph but keeps its accounts. */
public final class Node implements Vertex {

  private final Capacity total;
  private final int rank;
  private final String name;
  private final NodeJobs jobs = new NodeJobs();

  final IdPool cores;
  final IdPool gpus;
  final MemoryPool memory;

  private Inventory.Host host;
  private NodeStatus status;
  private NodeState state;
  private boolean heldExclusively;

  /** Out of date while it is held exclusively. */
  private Capacity free;

  Node(Inventory.Host host, NodeStatus status) {
    Inventory.Traits traits = host.traits();
    this.host = host;

    this.status = status;
    this.state = stateOf(status, traits);
    this.rank = host.rank();
    this.name = host.name();
    this.cores = new IdPool(traits.cores().minus(traits.systemCores()));
    this.gpus = new IdPool(traits.gpus());
    this.memory = new MemoryPool(traits.memoryBytes());
    this.total = new Capacity(cores.offered().size(), traits.gpus().size(), traits.memoryBytes());
    this.free = total;
  }

  public int rank() {
    return rank;
  }

  public String name() {
    return name;
  }

  public Inventory.Traits traits() {
    return host.traits();
  }

  public NodeStatus status() {
    return status;
  }

  public NodeState state() {
    return state;
  }

  private static NodeState stateOf(NodeStatus status, Inventory.Traits traits) {
    if (status.shrunk() != null) {
      return NodeState.SHRUNK;
    }
    if (traits.excluded()) {
      return NodeState.EXCLUDED;
    }
    if (status.down() != null) {
      return NodeState.DOWN;
    }
    return status.drained() != null ? NodeState.DRAINED : NodeState.UP;
  }

  /** What it offers to jobs that share it: everything but the system's cores. */
  public Capacity total() {
    return total;
  }

  /** The part of {@link #total} that no job holds, whatever the node's state. */
  public Capacity free() {
    return heldExclusively ? Capacity.NONE : free;
  }

  public IdSet freeCores() {
    return cores.free();
  }

  public IdSet freeGpus() {
    return gpus.free();
  }

  public IdSet usedCores() {
    return cores.used();
  }

  public IdSet usedGpus() {
    return gpus.used();
  }

  /** Whether none of its cores is in use. Suspended jobs may still keep memory and GPUs on it. */
  public boolean isIdle() {
    return cores.used().isEmpty();
  }

  /** The jobs that hold part of it. */
  public List<JobId> jobs() {
    return jobs.toList();
  }

  /** Replaces the node's description, which may differ only in its properties. */
  void setHost(Inventory.Host newHost) {
    host = newHost;
  }

  void setStatus(NodeStatus newStatus) {
    status = newStatus;
    state = stateOf(newStatus, traits());
  }

  boolean canGive(ResourceSet.Share share, boolean exclusive) {
    return (share.cores().isEmpty() || (exclusive ? isIdle() : !heldExclusively))
        && !cores.used().intersects(share.cores())
        && !gpus.used().intersects(share.gpus());
  }

  /** Housekeeping takes a share too, but is no job. */
  void take(@Nullable JobId job, ResourceSet.Share share, boolean exclusive) {
    if (job != null) {
      jobs.add(job);
    }
    heldExclusively |= exclusive;
    cores.take(share.cores());
    gpus.take(share.gpus());
    memory.take(share.memoryBytes());
    recount();
  }

  void giveBack(@Nullable JobId job, ResourceSet.Share share, boolean exclusive) {
    if (job != null) {
      jobs.remove(job);
    }
    heldExclusively &= !exclusive;
    cores.giveBack(share.cores());
    gpus.giveBack(share.gpus());
    memory.giveBack(share.memoryBytes());
    recount();
  }

  private void recount() {
    int freeCores = cores.free().size();
    int freeGpus = gpus.free().size();
    long freeBytes = memory.freeBytes();
    if (!heldExclusively
        && (freeCores != free.cores()
            || freeGpus != free.gpus()
            || freeBytes != free.memoryBytes())) {
      free = new Capacity(freeCores, freeGpus, freeBytes);
    }
  }

  @Override
  public String toString() {
    return name();
  }
}
