package dev.daybook.statemachine.resource;

import dev.daybook.statemachine.format.JobId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The jobs on one node, in the order in which they came. There are about as many as cores at most.
 */
final class NodeJobs {
  private long[] ids = new long[1];
  private int size;

  void add(JobId job) {
    if (size == ids.length) {
      ids = Arrays.copyOf(ids, 2 * size);
    }
    ids[size++] = job.value();
  }

  void remove(JobId job) {
    for (int i = 0; i < size; i++) {
      if (ids[i] == job.value()) {
        size--;
        System.arraycopy(ids, i + 1, ids, i, size - i);
        return;
      }
    }
  }

  List<JobId> toList() {
    List<JobId> jobs = new ArrayList<>(size);
    for (int i = 0; i < size; i++) {
      jobs.add(new JobId(ids[i]));
    }
    return jobs;
  }
}
