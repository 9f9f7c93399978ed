package dev.daybook.bench.load;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.JobspecEnvelope;
import dev.daybook.protocol.Message;
import java.io.EOFException;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;

/**
 * Submits jobs, with a fixed number unanswered. It shares the cores, so it does as little as it
 * can.
 */
final class PipelinedSubmitter implements AutoCloseable {
  /** The server can begin on these while the next are made. */
  private static final int WRITE_BYTES = 32 << 10;

  private final SocketChannel channel;
  private final long userid;
  private final ByteBuffer out = ByteBuffer.allocateDirect(4 << 20);
  private final ByteBuffer in = ByteBuffer.allocateDirect(1 << 20);
  private long submitted;

  PipelinedSubmitter(Path socket) throws IOException {
    userid =
        Integer.toUnsignedLong((Integer) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    channel = SocketChannel.open(UnixDomainSocketAddress.of(socket));
    ByteBuffer verdict = ByteBuffer.allocate(1);
    if (channel.read(verdict) != 1 || verdict.get(0) != 0) {
      throw new IOException(socket + " refused the connection");
    }
  }

  /** Returns when all are acknowledged, with the last one's answer. Any refusal ends it. */
  JsonNode submit(int count, int inFlight, IntFunction<Work> jobs) throws IOException {
    Message answer = null;
    for (int sent = 0, answered = 0; answered < count; ) {
      while (sent < count && sent - answered < inFlight) {
        out.put(Frames.encode(request(jobs.apply(sent++))));
        if (out.position() >= WRITE_BYTES) {
          write();
        }
      }
      write();
      if (channel.read(in) < 0) {
        throw new EOFException("the server has gone");
      }
      in.flip();
      for (int length = Frames.length(in);
          length >= 0 && length <= in.remaining();
          length = Frames.length(in)) {
        answer = Frames.decode(in.slice(in.position(), length));
        if (answer.errnum() != 0) {
          throw new IOException("a job was refused: " + answer.errorText());
        }
        in.position(in.position() + length);
        answered++;
      }
      in.compact();
    }
    return requireNonNull(answer).json();
  }

  private void write() throws IOException {
    for (out.flip(); out.hasRemaining(); ) {
      channel.write(out);
    }
    out.clear();
  }

  private Message request(Work work) {
    long user = work.user().orElse(userid);
    String j = JobspecEnvelope.wrap(work.jobspec(++submitted), user);
    return Message.request("job-ingest.submit", null, (int) submitted, false)
        .from(user, Message.ROLE_OWNER)
        .withJson("{\"J\":\"" + j + "\",\"urgency\":" + work.urgency() + ",\"flags\":0}");
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
