package dev.daybook.backend.standalone.process;

import static java.util.stream.Collectors.joining;

import dev.daybook.backend.host.Machine;
import dev.daybook.backend.standalone.process.Tasks.Task;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet.Share;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * What confines a task to its allocation. Only the share of a host that is this machine binds.
 *
 * @param cpus empty if the task may keep those that it inherits
 * @param devices variables, as {@code name=value}, that hide the other GPUs
 */
record CpuAndGpuBinding(Optional<IdSet> cpus, List<String> devices) {
  static CpuAndGpuBinding of(Tasks tasks, Task task, Machine machine) {
    Share share = tasks.launch().resources().shares().get(task.node());
    if (!machine.isNamed(share.host())) {
      return new CpuAndGpuBinding(machine.unpinned(), List.of());
    }
    return new CpuAndGpuBinding(
        partOf(share.cores(), "cpu-affinity", tasks, task)
            .filter(cores -> !cores.isEmpty() && machine.has(share.cores()))
            .map(machine::cpusOf)
            .or(machine::unpinned),
        partOf(share.gpus(), "gpu-affinity", tasks, task)
            .map(CpuAndGpuBinding::showing)
            .orElse(List.of()));
  }

  /** What a shell option gives the task of its node's ids, or nothing if it turns binding off. */
  private static Optional<IdSet> partOf(IdSet ids, String option, Tasks tasks, Task task) {
    String mode = tasks.options().path(option).asText("on");
    return switch (mode) {
      case "off" -> Optional.empty();
      case "on" -> Optional.of(ids);
      case "per-task" -> Optional.of(slice(ids, task.localId(), tasks.perNode().get(task.node())));
      default ->
          throw new IllegalArgumentException(
              option + " must be on, off or per-task, not " + FormatException.quote(mode));
    };
  }

  /** One of so many even runs. With fewer ids than runs, neighbours share one. */
  private static IdSet slice(IdSet ids, int index, int count) {
    int from = (int) ((long) ids.size() * index / count);
    int until = (int) ((long) ids.size() * (index + 1) / count);
    return IdSet.of(ids.stream().skip(from).limit(Math.max(1, until - from)).toArray());
  }

  /**
   * HIP numbers afresh the GPUs that ROCR leaves it, and without a variable of its own would pick
   * among them by CUDA's.
   */
  private static List<String> showing(IdSet gpus) {
    return List.of(
        "CUDA_VISIBLE_DEVICES=" + list(gpus.stream()),
        "ROCR_VISIBLE_DEVICES=" + list(gpus.stream()),
        "HIP_VISIBLE_DEVICES=" + list(IntStream.range(0, gpus.size())));
  }

  /** An id that no device has hides them all. */
  private static String list(IntStream ids) {
    String list = ids.mapToObj(Integer::toString).collect(joining(","));
    return list.isEmpty() ? "-1" : list;
  }
}
