package dev.daybook.scheduler.match;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;

/**
 * Exactly what a job could be given on one node.
 *
 * @param whole whether it could have the node to itself
 */
public record Vacancy(IdSet cores, IdSet gpus, long memoryBytes, boolean whole) {
  public static Vacancy of(Node node) {
    Capacity free = node.free();
    return new Vacancy(
        free.cores() == 0 ? IdSet.EMPTY : node.freeCores(),
        node.freeGpus(),
        free.memoryBytes(),
        node.isIdle());
  }

  public static Vacancy whenEmpty(Node node) {
    Inventory.Traits traits = node.traits();
    return new Vacancy(
        traits.cores().minus(traits.systemCores()), traits.gpus(), traits.memoryBytes(), true);
  }

  public Vacancy minus(IdSet takenCores, IdSet takenGpus, long takenBytes) {
    return new Vacancy(
        cores.minus(takenCores),
        gpus.minus(takenGpus),
        memoryBytes - takenBytes,
        whole && takenCores.isEmpty());
  }

  Capacity capacity() {
    return new Capacity(cores.size(), gpus.size(), memoryBytes);
  }
}
