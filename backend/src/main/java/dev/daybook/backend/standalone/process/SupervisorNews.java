package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.daybook.statemachine.format.JobId;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Listens on the spool's FIFO, through which supervisors say that a job should be looked at. News
 * may be lost, as when no daemon runs, so the spool's files remain the truth.
 */
final class SupervisorNews implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SupervisorNews.class);
  private static final Pattern LINE =
      Pattern.compile("(\\d{1,19}) (forked|started|running|stopped|ended) (\\d{1,10})");

  enum Kind {
    /** The launcher has made the supervisor with this pid, or has failed to if that is 0. */
    FORKED,
    STARTED,
    /** The process with this pid has not stopped yet. */
    RUNNING,
    STOPPED,
    /** No process of the job is left, and its files are complete. */
    ENDED
  }

  record Item(JobId job, Kind kind, long pid) {}

  private final FileChannel fifo;

  /** The listener is called on a thread of its own. */
  SupervisorNews(Path spool, Consumer<Item> listener) throws IOException {
    // Opened for writing too, it has no end when the last supervisor closes it.
    fifo =
        FileChannel.open(spool.resolve("news"), StandardOpenOption.READ, StandardOpenOption.WRITE);
    Thread reader = new Thread(() -> read(listener), "process-news");
    reader.setDaemon(true);
    reader.start();
  }

  private void read(Consumer<Item> listener) {
    ByteBuffer buffer = ByteBuffer.allocate(64 << 10);
    try {
      // A line is written whole, and the buffer is as large as the FIFO, so none is ever split.
      while (fifo.read(buffer.clear()) > 0) {
        LINE.matcher(US_ASCII.decode(buffer.flip()))
            .results()
            .forEach(
                line ->
                    listener.accept(
                        new Item(
                            JobId.parse(line.group(1)),
                            Kind.valueOf(line.group(2).toUpperCase(Locale.ROOT)),
                            Long.parseLong(line.group(3)))));
      }
    } catch (IOException e) {
      if (fifo.isOpen()) {
        LOG.warn(
            "Cannot hear from supervisors, so jobs' ends will be noticed late: {}", e.toString());
      }
    }
  }

  @Override
  public void close() throws IOException {
    fifo.close();
  }
}
