package dev.daybook.scheduler.simulation;

import dev.daybook.scheduler.fake.FakeLog;
import dev.daybook.statemachine.state.State;
import dev.daybook.statemachine.state.StateCodec;
import dev.daybook.statemachine.state.StateCut;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Snapshots in memory, written from a cut some time after it was taken, and sometimes damaged. */
final class FakeSnapshots {
  record Taken(StateCut cut, long seq) {}

  private record Published(List<byte[]> chunks, long seq, boolean damaged) {}

  private final FakeLog log;
  private final Deque<Published> newestFirst = new ArrayDeque<>();
  private Taken beingWritten;

  FakeSnapshots(FakeLog log) {
    this.log = log;
  }

  void begin(Taken taken) {
    beingWritten = taken;
  }

  void publish(boolean damaged) {
    if (beingWritten != null) {
      List<byte[]> chunks = new ArrayList<>();
      StateCodec.write(
          beingWritten.cut,
          chunk -> {
            byte[] copy = new byte[chunk.remaining()];
            chunk.get(copy);
            chunks.add(copy);
          });
      newestFirst.push(new Published(chunks, beingWritten.seq, damaged));
      beingWritten = null;
    }
  }

  /** As a start does it. The crash before it interrupted any snapshot that was being written. */
  State rebuild() {
    beingWritten = null;
    Published best =
        newestFirst.stream().filter(snapshot -> !snapshot.damaged).findFirst().orElse(null);
    if (best == null) {
      return log.replay(new State(), 0, log.lastSeq());
    }
    State state = StateCodec.readHead(ByteBuffer.wrap(best.chunks.get(0)));
    best.chunks.stream()
        .skip(1)
        .forEach(chunk -> StateCodec.readJobs(ByteBuffer.wrap(chunk), state));
    return log.replay(state, best.seq, log.lastSeq());
  }
}
