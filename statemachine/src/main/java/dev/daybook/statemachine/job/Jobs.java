package dev.daybook.statemachine.job;

import dev.daybook.statemachine.format.JobId;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** Jobs in the order of their ids. */
public interface Jobs extends Iterable<Job> {
  @Nullable Job find(JobId id);

  int size();

  /** One user's jobs. It is far quicker than looking at each job. */
  List<Job> of(long userid);

  /** The newest first. */
  Stream<Job> descending();

  default Stream<Job> stream() {
    return StreamSupport.stream(spliterator(), false);
  }
}
