package dev.daybook.backend.attached.relay;

import dev.daybook.protocol.FrameReader;
import dev.daybook.protocol.Frames;
import dev.daybook.protocol.Message;
import dev.daybook.statemachine.format.FormatException;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A copy on disk of what the relay keeps, so that the next relay can answer those who were waiting
 * when this one died. It holds Flux's frames: the broker's identity, then each kept message, and an
 * acknowledgement of each that is done with. It need only outlast a process, so it is never synced.
 */
final class SpillFile implements FrameReader.Listener {
  private static final long SLACK_BYTES = 4 << 20;

  private final Path file;
  private final Message heading;
  private final Map<String, Message> inherited = new LinkedHashMap<>();
  private final ByteArrayOutputStream unwritten = new ByteArrayOutputStream();
  private boolean isThisBrokers;
  private @Nullable FileChannel channel;
  private long rewriteAt;

  SpillFile(Path file, String brokerIdentity) throws IOException {
    this.file = file;
    this.heading = Message.control(RelayProtocol.HELLO, List.of(brokerIdentity));
    if (Files.exists(file)) {
      try {
        new FrameReader(this).read(ByteBuffer.wrap(Files.readAllBytes(file)));
      } catch (FormatException e) {
        Relay.log("Only the beginning of " + file + " can be read: " + e.getMessage());
      }
    }
  }

  @Override
  public void received(Message message) {
    if (message.isRequest() || message.isResponse()) {
      inherited.put(message.routes().get(0), message);
    } else if (message.topic().equals(RelayProtocol.ACK)) {
      inherited.remove(message.routes().get(0));
    } else {
      isThisBrokers = message.routes().equals(heading.routes());
    }
  }

  @Override
  public void unreadable(Message remains, int errnum, String why) {
    received(remains);
  }

  /** What the last relay of the same broker left, without the tickets. It is given only once. */
  List<Message> takeInherited() {
    List<Message> messages = new ArrayList<>();
    for (Message kept : isThisBrokers ? inherited.values() : List.<Message>of()) {
      messages.add(kept.withRoutes(kept.routes().subList(1, kept.routes().size())));
    }
    inherited.clear();
    return messages;
  }

  void kept(Message ticketed) {
    unwritten.writeBytes(Frames.encode(ticketed));
  }

  void released(String ticket) {
    kept(Message.control(RelayProtocol.ACK, List.of(ticket)));
  }

  /** A full disk must not stop the relay. The file is begun again once it can be written. */
  void flush(Iterable<Message> allKept) {
    if (unwritten.size() == 0) {
      return;
    }
    try {
      if (channel == null || channel.position() > rewriteAt) {
        rewrite(allKept);
      } else {
        unwritten.writeTo(Channels.newOutputStream(channel));
      }
    } catch (IOException e) {
      discard();
    }
    unwritten.reset();
  }

  private void rewrite(Iterable<Message> allKept) throws IOException {
    if (channel != null) {
      channel.close();
    }
    Path draft = Path.of(file + ".new");
    channel =
        FileChannel.open(
            draft,
            StandardOpenOption.CREATE,
            StandardOpenOption.TRUNCATE_EXISTING,
            StandardOpenOption.WRITE);
    OutputStream out = new BufferedOutputStream(Channels.newOutputStream(channel));
    out.write(Frames.encode(heading));
    for (Message kept : allKept) {
      out.write(Frames.encode(kept));
    }
    out.flush();
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    rewriteAt = 2 * channel.position() + SLACK_BYTES;
  }

  /** A file that is out of date would have old requests carried out again. */
  void discard() {
    FileChannel open = channel;
    channel = null;
    try (open) {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      Relay.log("Cannot remove " + file + ": " + e.getMessage());
    }
  }
}
