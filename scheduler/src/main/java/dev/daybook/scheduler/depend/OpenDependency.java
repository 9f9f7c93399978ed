package dev.daybook.scheduler.depend;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.job.Prerequisite;

/** One open dependency of one job. */
record OpenDependency(JobId job, Prerequisite prerequisite) {}
