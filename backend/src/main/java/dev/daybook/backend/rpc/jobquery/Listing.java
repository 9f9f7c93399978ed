package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.rpc.RpcException;
import dev.daybook.protocol.Errno;
import dev.daybook.protocol.FluxJson;
import dev.daybook.protocol.Frames;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.job.Job;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The jobs that a request chose, which are described only as they are sent. For one thread. */
final class Listing {
  /** A broker takes longer over a message than over a job, so a response has many. */
  private static final int BYTES_PER_RESPONSE = 32 << 10;

  private final Iterator<ObjectNode> jobs;

  Listing(List<Job> jobs, Function<Job, ObjectNode> describer) {
    this.jobs = jobs.stream().map(describer).map(Listing::readableByFlux).iterator();
  }

  /** The first response, if any job was chosen, says which version of the protocol this is. */
  Iterator<ObjectNode> responses() {
    return Stream.iterate(
            next().map(first -> first.put("version", 1)), Optional::isPresent, last -> next())
        .map(Optional::orElseThrow)
        .iterator();
  }

  private Optional<ObjectNode> next() {
    return jobs.hasNext() ? Optional.of(take(BYTES_PER_RESPONSE)) : Optional.empty();
  }

  /** The one response to a request that is not for a stream. */
  JsonNode whole() {
    JsonNode response = take(Frames.MAX_BYTES);
    if (jobs.hasNext()) {
      throw new RpcException(
          Errno.EOVERFLOW, "more than 16 MiB of jobs match; ask for a stream, or set max_entries");
    }
    return response;
  }

  /** Users and plugins write memos, notes and reasons, which may hold what Flux cannot parse. */
  static ObjectNode readableByFlux(ObjectNode job) {
    return job.has("exception_note") || job.has("annotations") ? FluxJson.readable(job) : job;
  }

  private ObjectNode take(int bytes) {
    return Json.object().set("jobs", Json.listOfAbout(bytes, jobs));
  }
}
