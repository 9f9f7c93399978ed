package dev.daybook.statemachine.job;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.ResourceSet;
import dev.daybook.statemachine.jobspec.Request;

/**
 * What a job was given or, until then, what it asks for. Each is 0 if there is none, or it is not
 * known.
 */
public record JobSize(int nodes, long cores, long gpus, long memoryBytes) {
  public static JobSize of(Job job) {
    JobEvent.Imported imported = job.imported();
    if (imported != null) {
      return new JobSize(
          imported.nodes(), imported.cores(), imported.gpus(), imported.memoryBytes());
    }
    Request request = job.jobspec().request();
    long memory = request.memoryPerSlot() * request.totalSlots();
    if (job.wasAllocated()) {
      ResourceSet granted = job.grantedResources();
      return new JobSize(granted.shares().size(), granted.coreCount(), granted.gpuCount(), memory);
    }
    // The cores of whole nodes are not known until the nodes are, nor is a job's that lacks its
    // jobspec.
    boolean knowsCores = job.jobspec().tasks() > 0 && !(request.nodes() > 0 && request.exclusive());
    return new JobSize(
        request.nodes(), knowsCores ? request.totalCores() : 0, request.totalGpus(), memory);
  }
}
