package dev.daybook.replay.source.flux;

import static java.util.Objects.requireNonNull;

import dev.daybook.replay.source.input.MemoryBudget;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/**
 * The jobs that have been read. Files give them in any order, and several may tell of one, so all
 * are kept until the last is read. All but those in use are compressed, each against the first,
 * which most of them are much like.
 */
final class PackedJobs {
  private static final int OPEN_JOBS = 64;
  private static final int ENTRY_BYTES = 136;

  /**
   * @param submitted NEVER if it has no eventlog
   */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Packed(JobId id, Timestamp submitted, int length, byte[] bytes) {}

  private final Map<JobId, Packed> packed = new HashMap<>();
  private final Map<JobId, FluxJob> open = new LinkedHashMap<>();
  private final Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
  private final Inflater inflater = new Inflater(true);
  private final MemoryBudget budget;
  private byte[] dictionary = {};

  PackedJobs(MemoryBudget budget) {
    this.budget = budget;
  }

  /** A job to change, until the next is asked for. */
  FluxJob open(JobId id) {
    FluxJob job = open.get(id);
    if (job == null) {
      if (open.size() == OPEN_JOBS) {
        pack(open.keySet().iterator().next());
      }
      Packed known = packed.remove(id);
      budget.charge(known == null ? 0 : -ENTRY_BYTES - known.bytes.length);
      job = known == null ? new FluxJob() : unpack(known);
      open.put(id, job);
    }
    return job;
  }

  boolean has(JobId id) {
    return open.containsKey(id) || packed.containsKey(id);
  }

  /** Those that have an eventlog, in the order of their submission. */
  List<Packed> inOrder() {
    List.copyOf(open.keySet()).forEach(this::pack);
    return packed.values().stream()
        .filter(job -> !job.submitted.equals(Timestamp.NEVER))
        .sorted(Comparator.comparing(Packed::submitted).thenComparing(Packed::id))
        .toList();
  }

  private void pack(JobId id) {
    FluxJob job = requireNonNull(open.remove(id));
    byte[] plain = job.encode();
    dictionary = dictionary.length == 0 ? plain : dictionary;
    deflater.reset();
    deflater.setDictionary(dictionary);
    deflater.setInput(plain);
    deflater.finish();
    // Room for what does not compress at all.
    byte[] room = new byte[plain.length + plain.length / 8 + 64];
    byte[] bytes = Arrays.copyOf(room, deflater.deflate(room));
    budget.charge(ENTRY_BYTES + (long) bytes.length);
    packed.put(
        id,
        new Packed(
            id, job.log.isEmpty() ? Timestamp.NEVER : job.log.get(0).time(), plain.length, bytes));
  }

  FluxJob unpack(Packed job) {
    byte[] plain = new byte[job.length];
    inflater.reset();
    inflater.setDictionary(dictionary);
    inflater.setInput(job.bytes);
    try {
      inflater.inflate(plain);
    } catch (DataFormatException e) {
      throw new IllegalStateException(e);
    }
    return FluxJob.decode(plain);
  }
}
