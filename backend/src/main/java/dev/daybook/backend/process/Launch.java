package dev.daybook.backend.process;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.ResourceSet;

/** What it takes to start a job. The jobspec is whole, with its environment and files. */
public record Launch(JobId id, long userid, ObjectNode jobspec, ResourceSet resources) {}
