package dev.daybook.replication;

import dev.daybook.journal.BlobAddresses;
import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Journal;
import dev.daybook.journal.Lineage;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The log of the group's backend, from its takeover to its end. As with a {@link Journal}, one
 * thread writes, and alone may call the methods that do not say otherwise.
 *
 * <p>Nothing may leave the backend until its record is in the state directory here, and its ticket
 * is {@link #confirmed}. A flush with nothing to write is confirmed by a majority too, so that a
 * backend that has been taken over cannot even answer a query.
 */
public final class Tenure implements AutoCloseable {
  /** An idle backend asks the group this often whether it is still the backend. */
  private static final Duration IDLE_CHECK = Duration.ofSeconds(1);

  /** A commit that takes longer means that there is no majority. An election is quicker. */
  private static final Duration COMMIT_PATIENCE = Duration.ofSeconds(5);

  private static final Duration RETRY = Duration.ofMillis(50);
  private static final Duration PAD_AT_MOST_EVERY = Duration.ofMinutes(1);

  /** Is called on the member's threads, and must be brief. */
  public interface Listener {
    /** The state directory here has every record up to this one, durably. */
    void committed(long seq);

    /** {@link Tenure#confirmed} has moved. */
    void confirmed();

    /** The cause for which nothing can be committed, or none once it can again. */
    void outage(Optional<String> cause);
  }

  private final Lineage lineage;
  private final String mode;
  private final Journal journal;
  private final Copier copier;
  private final Peers peers;
  private final Roster roster;
  private final Lifetime lifetime;
  private final Listener listener;
  private final Outbox outbox = new Outbox();
  private final BlobAddresses blobs;

  private volatile long lastSeq;
  private final AtomicLong sentSeq = new AtomicLong();
  private volatile long confirmed;
  private volatile boolean owesPadding;
  private volatile Optional<String> outage = Optional.empty();
  private volatile long answeredNanos = System.nanoTime();
  private volatile long copiedNanos = System.nanoTime();

  private long troubledNanos = answeredNanos - 1;
  private long batches;
  private long sentBoundary;
  private long padFromNanos = System.nanoTime();

  Tenure(
      Position begun,
      String mode,
      Copier copier,
      Peers peers,
      Roster roster,
      Lifetime lifetime,
      Listener listener)
      throws IOException {
    this.lineage = begun.lineage();
    this.mode = mode;
    this.copier = copier;
    this.peers = peers;
    this.roster = roster;
    this.lifetime = lifetime;
    this.listener = listener;
    journal = copier.copy().continueAs(lineage);
    blobs = new BlobAddresses(begun.extent().blobEnd(), outbox::addBlob);
    lastSeq = begun.extent().lastSeq();
    sentSeq.set(lastSeq);
  }

  void start() {
    copier.serve(this);
    listener.committed(lastSeq);
    lifetime.repeat("replication-sender", Duration.ZERO, this::sendNext);
    lifetime.repeat("replication-outage", RETRY, this::lookForOutage);
  }

  /** The copy here, which lags. Only its methods for any thread may be called. */
  public Journal journal() {
    return journal;
  }

  long epoch() {
    return lineage.epoch();
  }

  /** The last record appended, committed or not. Any thread. */
  public long lastSeq() {
    return lastSeq;
  }

  /** See {@link Journal#append}. */
  public long append(ByteBuffer payload) {
    Journal.requireWithinLimit(payload);
    outbox.addRecord(payload);
    long seq = lastSeq + 1;
    lastSeq = seq;
    return seq;
  }

  /** See {@link Journal#store}. */
  public BlobRef store(byte[] content) throws IOException {
    return blobs.store(content);
  }

  /**
   * See {@link Journal#closeBlobsToSharing}. The blobs that are to be erased are in Ratis's log as
   * well, which is trimmed only by whole files. So the current file is filled up with padding.
   */
  public long closeBlobsToSharing() {
    long boundary = blobs.closeToSharing();
    outbox.setSharingBoundary(boundary);
    owesPadding = true;
    return boundary;
  }

  /** See {@link Journal#roll}. The copy rolls where it is, which may be a few records earlier. */
  public void roll() {
    copier.copy().roll();
  }

  /** See {@link Journal#shortage}. Any thread. */
  public Optional<String> shortage() {
    return copier.shortage();
  }

  /** Why nothing can be committed, if that is so. Any thread. */
  public Optional<String> outage() {
    return outage;
  }

  /** Any thread. */
  public List<MemberStatus> members() {
    return roster.all();
  }

  /** Sends all that was appended, and does not wait. Tickets never decrease. */
  public void flush(long ticket) {
    outbox.flush(ticket);
  }

  /**
   * The last ticket after whose flush a majority had all, and knew of no later backend. Any thread.
   */
  public long confirmed() {
    return confirmed;
  }

  /** Fails, with a {@link SupersededException} if that is the cause, when the backend must halt. */
  public CompletableFuture<?> ended() {
    return lifetime.ended();
  }

  private void sendNext() throws IOException {
    Outbox.Load load;
    try {
      load = outbox.take(IDLE_CHECK);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted");
    }
    if (load.blobs().isEmpty()
        && load.records().isEmpty()
        && load.sharingBoundary() == sentBoundary) {
      untilAnswered(peers::latest);
    } else {
      sentBoundary = load.sharingBoundary();
      commit(load.blobs(), load.records(), 0);
    }
    sentSeq.addAndGet(load.records().size());
    confirmed = load.ticket();
    listener.confirmed();
    if (owesPadding && sentBoundary != 0 && System.nanoTime() - padFromNanos >= 0) {
      owesPadding = false;
      padFromNanos = System.nanoTime() + PAD_AT_MOST_EVERY.toNanos();
      commit(List.of(), List.of(), RaftSettings.LOG_FILE_BYTES);
      // Ratis closes a full file at the next entry.
      commit(List.of(), List.of(), 0);
    }
  }

  private void commit(List<Proposal.BlobPiece> pieces, List<ByteBuffer> records, int padding)
      throws IOException {
    Proposal batch =
        new Proposal.Batch(
            lineage, ++batches, new BackendNotes(mode, sentBoundary), pieces, records, padding);
    if (untilAnswered(() -> peers.propose(batch)).batches() != batches) {
      throw new IllegalStateException("the group did not take batch " + batches);
    }
  }

  private Position untilAnswered(Peers.Question question) throws IOException {
    while (true) {
      Position position;
      try {
        position = question.ask();
      } catch (IOException noMajority) {
        lifetime.pause(RETRY);
        continue;
      }
      if (!position.lineage().equals(lineage)) {
        throw new SupersededException(position);
      }
      answeredNanos = System.nanoTime();
      return position;
    }
  }

  void supersededBy(Position position) {
    lifetime.fail(new SupersededException(position));
  }

  void copiedUpTo(long seq) {
    copiedNanos = System.nanoTime();
    listener.committed(seq);
  }

  private void lookForOutage() {
    long now = System.nanoTime();
    if (copier.durableSeq() >= sentSeq.get()) {
      copiedNanos = now;
    }
    if (Math.max(now - answeredNanos, now - copiedNanos) > COMMIT_PATIENCE.toNanos()
        || !roster.isAnsweredByAMajority()) {
      troubledNanos = now;
    }
    // Members that answer again have yet to elect a leader, so only a commit ends an outage.
    Optional<String> cause =
        answeredNanos - troubledNanos > 0 ? Optional.empty() : Optional.of(roster.noMajority());
    if (!cause.equals(outage)) {
      outage = cause;
      listener.outage(cause);
    }
  }

  /**
   * Commits what was appended, if a majority is there to take it. Call it once the writer has
   * stopped.
   */
  @Override
  public void close() throws IOException {
    outbox.flush(0);
    while (copier.durableSeq() < lastSeq && outage.isEmpty() && !lifetime.isOver()) {
      lifetime.pause(Duration.ofMillis(5));
    }
  }
}
