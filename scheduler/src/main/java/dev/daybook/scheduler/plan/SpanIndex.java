package dev.daybook.scheduler.plan;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.resource.Capacity;
import dev.daybook.statemachine.resource.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;

/**
 * Spans by end and by node. One that a job holds is filed by its end only when the index is next
 * read, and by node only when one of its nodes is looked at. Most jobs are gone before either.
 */
final class SpanIndex {
  private static final Comparator<Span.Part> BY_START =
      (one, other) -> compareStarts(one.span(), other.span());

  private final List<Span> unfiled = new ArrayList<>();
  private final Map<JobId, Span> filedOnlyByEnd = new HashMap<>();
  private final List<List<Span.Part>> byRank = new ArrayList<>();

  /** For each rank, how many of its spans the graph does not know of. Mostly none. */
  private int[] bookings = {};

  /**
   * For each rank, a sum of hashes of those spans, by which nodes that are booked alike are known.
   */
  private long[] fingerprints = {};

  private final NavigableSet<Span> byEnd = new TreeSet<>(SpanIndex::compareEnds);
  private long serials;

  void makeRoomFor(int ranks) {
    bookings = Arrays.copyOf(bookings, Math.max(bookings.length, ranks));
    fingerprints = Arrays.copyOf(fingerprints, bookings.length);
    while (byRank.size() < bookings.length) {
      byRank.add(new ArrayList<>());
    }
  }

  void add(Span span) {
    span.serial = ++serials;
    if (span.isOfTenant()) {
      span.unfiledAt = unfiled.size();
      unfiled.add(span);
    } else {
      fileByEnd(span);
      fileByNode(span);
    }
  }

  void remove(Span span) {
    if (span.unfiledAt == Span.FILED) {
      unfile(span);
      return;
    }
    Span last = unfiled.remove(unfiled.size() - 1);
    if (span.unfiledAt < unfiled.size()) {
      unfiled.set(span.unfiledAt, last);
      last.unfiledAt = span.unfiledAt;
    }
    span.unfiledAt = Span.FILED;
  }

  boolean isBooked(Node node) {
    return bookings[node.rank()] > 0;
  }

  long fingerprintOf(Node node) {
    return fingerprints[node.rank()];
  }

  /** In the order of their starts. */
  List<Span.Part> on(Node node) {
    fileAllByEnd();
    if (!filedOnlyByEnd.isEmpty()) {
      for (JobId job : node.jobs()) {
        Span span = filedOnlyByEnd.remove(job);
        if (span != null) {
          fileByNode(span);
        }
      }
    }
    return byRank.get(node.rank());
  }

  /** The spans whose end is known. These are the only instants at which room is made. */
  Collection<Span> byEnd() {
    fileAllByEnd();
    return byEnd;
  }

  private void fileAllByEnd() {
    while (!unfiled.isEmpty()) {
      Span span = unfiled.remove(unfiled.size() - 1);
      span.unfiledAt = Span.FILED;
      fileByEnd(span);
      filedOnlyByEnd.put(span.job(), span);
    }
  }

  private void fileByEnd(Span span) {
    if (span.end().isBefore(Span.SOME_DAY)) {
      byEnd.add(span);
    }
  }

  private void fileByNode(Span span) {
    for (Span.Part part : span.parts()) {
      List<Span.Part> parts = byRank.get(part.node().rank());
      parts.add(-Collections.binarySearch(parts, part, BY_START) - 1, part);
      count(part, +1);
    }
  }

  private void unfile(Span span) {
    byEnd.remove(span);
    if (span.isOfTenant() && filedOnlyByEnd.remove(span.job(), span)) {
      return;
    }
    for (Span.Part part : span.parts()) {
      List<Span.Part> parts = byRank.get(part.node().rank());
      parts.remove(Collections.binarySearch(parts, part, BY_START));
      count(part, -1);
    }
  }

  private void count(Span.Part part, int change) {
    if (!part.span().isHeld()) {
      Capacity amount = part.amount();
      bookings[part.node().rank()] += change;
      fingerprints[part.node().rank()] +=
          change
              * mix(
                  mix(mix(mix(part.span().serial) + amount.cores()) + amount.gpus())
                      + amount.memoryBytes());
    }
  }

  private static long mix(long bits) {
    return new SplittableRandom(bits).nextLong();
  }

  private static int compareStarts(Span one, Span other) {
    int byTime = one.start().compareTo(other.start());
    return byTime != 0 ? byTime : Long.compare(one.serial, other.serial);
  }

  private static int compareEnds(Span one, Span other) {
    int byTime = one.end().compareTo(other.end());
    return byTime != 0 ? byTime : Long.compare(one.serial, other.serial);
  }
}
