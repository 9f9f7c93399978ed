package dev.daybook.replication;

import dev.daybook.journal.Journal;
import dev.daybook.journal.JournalCopy;
import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.JournalReader;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings the state directory to the group's position, on a thread of its own. Any thread. */
final class Copier implements Journal.Listener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Copier.class);

  /** Steps beyond this are dropped, oldest first, and what they held is fetched instead. */
  private static final long MAX_WAITING_BYTES = 64 << 20;

  /** Ratis keeps no reserve, and halts on a full disk. This is room for its log at its longest. */
  private static final long LOG_RESERVE_BYTES = 64 << 20;

  private static final Duration LOOK_EVERY = Duration.ofMillis(250);

  private final String name;
  private final MemberFiles files;
  private final Peers peers;
  private final Lifetime lifetime;
  private final Checkpoints checkpoints = new Checkpoints();
  private final BlockingQueue<Step> waiting = new LinkedBlockingQueue<>();
  private final AtomicLong waitingBytes = new AtomicLong();
  private final JournalCopy copy;
  private final Thread thread;

  /** Held while other things than new records change the directory. */
  private final Lock rearranging = new ReentrantLock();

  private volatile OptionalLong historyId;
  private volatile Position copied = Position.NONE;
  private volatile long durableSeq;
  private volatile Optional<String> shortage = Optional.empty();
  private volatile @Nullable Tenure tenure;

  Copier(String name, MemberFiles files, Peers peers, Lifetime lifetime) throws IOException {
    this.name = name;
    this.files = files;
    this.peers = peers;
    this.lifetime = lifetime;
    historyId = files.historyId();
    copy = JournalCopy.open(files.dir(), this);
    thread = lifetime.repeat("replication-copier", Duration.ZERO, this::copyWhatWaits);
  }

  JournalCopy copy() {
    return copy;
  }

  /** The latest position that the directory has reached, though perhaps not durably. */
  Position copied() {
    return copied;
  }

  long durableSeq() {
    return durableSeq;
  }

  Optional<String> shortage() {
    return shortage;
  }

  Lock rearranging() {
    return rearranging;
  }

  MemberReport report() throws IOException {
    // The records first, so that the blobs cover them.
    long seq = durableSeq;
    Tenure running = tenure;
    return new MemberReport(
        historyId.orElse(0),
        new JournalExtent(seq, copy.extent().blobEnd()),
        JournalReader.firstSeq(files.dir()),
        running != null && !running.ended().isDone());
  }

  /**
   * From now on no later backend's records are copied, so that this one's journal stays as it is.
   */
  void serve(Tenure backend) {
    tenure = backend;
  }

  void add(Step step) {
    waiting.add(step);
    waitingBytes.addAndGet(step.bytes());
    while (waitingBytes.get() > MAX_WAITING_BYTES && waiting.size() > 1) {
      taken(waiting.poll());
    }
  }

  private @Nullable Step taken(@Nullable Step step) {
    if (step != null) {
      waitingBytes.addAndGet(-step.bytes());
    }
    return step;
  }

  private void copyWhatWaits() throws IOException {
    Step step;
    try {
      step = taken(waiting.poll(LOOK_EVERY.toNanos(), TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted");
    }
    if (step != null) {
      copy(step);
    } else {
      copy.journal().ifPresent(Journal::checkFiles);
    }
    shortage = copy.shortage().or(this::shortageForRatis);
  }

  private Optional<String> shortageForRatis() {
    return files.dir().root().toFile().getUsableSpace() < LOG_RESERVE_BYTES
        ? Optional.of(
            "less than " + (LOG_RESERVE_BYTES >> 20) + " MiB is left for the replication log")
        : Optional.empty();
  }

  private void copy(Step step) throws IOException {
    Position after = step.after();
    Tenure running = tenure;
    if (running != null && after.lineage().epoch() > running.epoch()) {
      running.supersededBy(after);
      return;
    }
    adopt(after);
    if (!copy.extent().covers(step.before())) {
      catchUp(step.before());
    }
    if (step.batch() != null) {
      if (!after.backend().equals(name) && after.extent().lastSeq() > copy.extent().lastSeq()) {
        files.markRecordsFromElsewhere();
      }
      step.batch().copyTo(copy, step.before().lastSeq());
      copy.flush();
    }
    if (after.isDissolved() && !after.backend().equals(name)) {
      LOG.warn("{} has left to run alone, so nothing more will be copied here", after.backend());
    }
    checkpoints.copied(step);
    copied = after;
  }

  /** Makes sure that the records here, if there are any, are of the group's history. */
  synchronized void adopt(Position group) throws IOException {
    if (!historyId.equals(OptionalLong.of(group.founding().id()))) {
      if (copy.extent().lastSeq() > 0) {
        throw new IOException(
            files.dir().root()
                + " holds another history than the group's; give this member an empty state directory");
      }
      files.markRecordsFromElsewhere();
      files.setHistoryId(group.founding().id());
      historyId = files.historyId();
    }
  }

  /** Offers what the directory holds as the beginning of the group's history. */
  synchronized Position.Founding found() throws IOException {
    if (historyId.isEmpty()) {
      files.setHistoryId(new SecureRandom().nextLong());
      historyId = files.historyId();
    }
    return new Position.Founding(historyId.orElseThrow(), copy.extent());
  }

  private void catchUp(JournalExtent wanted) throws IOException {
    LOG.info("Catching up from record {} to {}", copy.extent().lastSeq(), wanted.lastSeq());
    files.markRecordsFromElsewhere();
    rearranging.lock();
    try {
      for (int round = 0; !copy.extent().covers(wanted); round++) {
        if (!fetchFrom(peers.otherNames().get(round % peers.otherNames().size()))) {
          lifetime.pause(LOOK_EVERY);
        }
      }
    } finally {
      rearranging.unlock();
    }
  }

  /** Returns whether that brought anything. */
  private boolean fetchFrom(String member) throws IOException {
    RaftPeer source = peers.addressOf(member);
    JournalExtent before = copy.extent();
    MemberReport report;
    try {
      report = MemberReport.from(peers, source);
    } catch (IOException unreachable) {
      return false;
    }
    try {
      if (historyId.equals(OptionalLong.of(report.historyId())) && !before.covers(report.held())) {
        new CatchUp(peers, source, copy).to(report);
      }
    } catch (CatchUp.SourceLost e) {
      LOG.warn("Cannot catch up from {}: {}", member, e.getMessage());
    }
    return !copy.extent().equals(before);
  }

  boolean hasCheckpoint() {
    return checkpoints.due().isPresent();
  }

  /** A point up to which the directory is durable, so that Ratis need keep nothing before it. */
  Optional<Checkpoints.Checkpoint> takeCheckpoint() throws IOException {
    Optional<Checkpoints.Checkpoint> point = checkpoints.due();
    checkpoints.forget();
    copy.syncBlobs();
    return point;
  }

  @Override
  public void committed(long seq) {
    durableSeq = seq;
    checkpoints.durable(seq);
    Tenure running = tenure;
    if (running != null) {
      running.copiedUpTo(seq);
    }
  }

  @Override
  public void failed(IOException cause) {
    lifetime.fail(
        new IOException("the journal can take no more records: " + cause.getMessage(), cause));
  }

  /** Call it once the lifetime is over. */
  @Override
  public void close() throws IOException {
    try (copy) {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
