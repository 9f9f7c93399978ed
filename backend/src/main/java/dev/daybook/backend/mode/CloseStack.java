package dev.daybook.backend.mode;

import java.util.ArrayDeque;
import java.util.Deque;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Resources that have been opened, to be closed in the reverse order. */
public final class CloseStack implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(CloseStack.class);

  private final Deque<AutoCloseable> latestFirst = new ArrayDeque<>();

  public <T extends AutoCloseable> T keep(T part) {
    onClose(part);
    return part;
  }

  public void onClose(AutoCloseable action) {
    latestFirst.push(action);
  }

  @Override
  public synchronized void close() {
    while (!latestFirst.isEmpty()) {
      try {
        latestFirst.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not stop cleanly: {}", e.toString());
      }
    }
  }
}
