package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;

/**
 * What it takes to start a job.
 *
 * @param userid the user that its tasks run as
 * @param jobspec whole, with its environment and files
 */
public record Launch(JobId id, long userid, ObjectNode jobspec, ResourceSet resources) {
  boolean asksForMemory() {
    return jobspec.path("resources").findValuesAsText("type").contains("memory");
  }
}
