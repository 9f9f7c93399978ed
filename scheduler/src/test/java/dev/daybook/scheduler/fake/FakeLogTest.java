package dev.daybook.scheduler.fake;

import dev.daybook.scheduler.port.Log;
import dev.daybook.scheduler.port.LogContract;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;

class FakeLogTest extends LogContract {
  private final FakeLog log = new FakeLog();

  @Override
  protected Log log() {
    return log;
  }

  @Override
  protected long sync() {
    return log.syncTo(log.lastSeq());
  }

  @Override
  protected void crash(int unsyncedSurvivors) {
    log.crash(unsyncedSurvivors);
  }

  @Override
  protected List<ByteBuffer> durableRecords() {
    return LongStream.rangeClosed(1, log.committed()).mapToObj(log::payload).toList();
  }
}
