package dev.daybook.backend.replica;

import dev.daybook.backend.engine.DurableLog;
import dev.daybook.backend.engine.EngineThread;
import dev.daybook.backend.mode.CloseStack;
import dev.daybook.backend.rpc.Outages;
import dev.daybook.journal.BlobRef;
import dev.daybook.journal.Journal;
import dev.daybook.journal.Journal.Room;
import dev.daybook.journal.StateDirectory;
import dev.daybook.replication.Member;
import dev.daybook.replication.MemberDirectory;
import dev.daybook.replication.MemberStatus;
import dev.daybook.replication.Tenure;
import dev.daybook.statemachine.event.SecretsRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The engine's log, on a majority of a group's members. */
public record ReplicatedLog(Tenure tenure) implements DurableLog {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicatedLog.class);

  /** Takes over, and returns once the state directory has all that the group has. */
  public static ReplicatedLog open(
      MemberDirectory directory,
      StateDirectory dir,
      boolean isAttached,
      EngineThread engine,
      Outages outages,
      CloseStack parts)
      throws IOException {
    Member member = parts.keep(Member.startCandidate(directory, dir));
    JobsMode mode = isAttached ? JobsMode.ATTACHED : JobsMode.STANDALONE;
    Tenure tenure =
        parts.keep(
            member.takeOver(
                mode.name(), last -> mode.succeed(last, dir), new Listener(engine, outages)));
    var unused =
        tenure
            .ended()
            .exceptionally(
                cause -> {
                  engine.halt(cause);
                  return null;
                });
    return new ReplicatedLog(tenure);
  }

  private record Listener(EngineThread engine, Outages outages) implements Tenure.Listener {
    @Override
    public void committed(long seq) {
      engine.committed(seq);
    }

    @Override
    public void confirmed() {
      engine.wake();
    }

    @Override
    public void outage(Optional<String> cause) {
      if (cause.isPresent()) {
        LOG.warn("Requests are refused, as {}", cause.get());
        outages.begin(cause.get());
      } else {
        LOG.info("A majority of the journal's members is back");
        outages.end();
        engine.wake();
      }
    }
  }

  /** In an outage no job starts, but the ends of jobs are written down for when it is over. */
  @Override
  public Room room() {
    return tenure.outage().isPresent() || tenure.shortage().isPresent()
        ? Room.RESERVE
        : Room.PLENTY;
  }

  @Override
  public long append(ByteBuffer payload) {
    return tenure.append(payload);
  }

  @Override
  public SecretsRef store(byte[] secrets) throws IOException {
    BlobRef ref = tenure.store(secrets);
    return new SecretsRef(ref.address(), ref.checksum());
  }

  @Override
  public long lastSeq() {
    return tenure.lastSeq();
  }

  @Override
  public void flush(long ticket) {
    tenure.flush(ticket);
  }

  @Override
  public long confirmed() {
    return tenure.confirmed();
  }

  @Override
  public Journal journal() {
    return tenure.journal();
  }

  @Override
  public Optional<String> shortage() {
    return tenure.shortage();
  }

  @Override
  public void roll() {
    tenure.roll();
  }

  @Override
  public long closeBlobsToSharing() {
    return tenure.closeBlobsToSharing();
  }

  @Override
  public List<MemberStatus> members() {
    return tenure.members();
  }
}
