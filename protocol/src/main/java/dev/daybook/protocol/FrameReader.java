package dev.daybook.protocol;

import dev.daybook.statemachine.format.FormatException;
import java.nio.ByteBuffer;

/**
 * Reads messages from a connection that many senders share, where one bad message must not end it.
 * A frame that is too large is passed over without being kept. For one thread at a time.
 */
public final class FrameReader {
  /** Of a frame that is too large, enough is kept to hold its routes. */
  private static final int KEPT_BYTES = 64 << 10;

  /** Where messages go. */
  public interface Listener {
    void received(Message message);

    /**
     * A message could not be read.
     *
     * @param remains its routes and header, from which a refusal can be made
     */
    void unreadable(Message remains, int errnum, String why);
  }

  private final Listener listener;
  private final ByteBuffer prefix = ByteBuffer.allocate(Frames.PREFIX_BYTES);
  private final byte[] end = new byte[Frames.HEADER_BYTES];
  private ByteBuffer frame = prefix;
  private long length;
  private long missing = Frames.PREFIX_BYTES;

  public FrameReader(Listener listener) {
    this.listener = listener;
  }

  /**
   * Consumes all the bytes.
   *
   * @throws FormatException if they are not frames at all
   */
  public void read(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      take(bytes);
      if (missing == 0 && length == 0) {
        length = Frames.anyLength(prefix.flip());
        missing = length - Frames.PREFIX_BYTES;
        frame =
            ByteBuffer.allocate(length > Frames.MAX_BYTES ? KEPT_BYTES : (int) length).put(prefix);
      }
      if (missing == 0) {
        ByteBuffer whole = frame.flip();
        long wholeLength = length;
        frame = prefix.clear();
        length = 0;
        missing = Frames.PREFIX_BYTES;
        deliver(whole, wholeLength);
      }
    }
  }

  private void take(ByteBuffer bytes) {
    int count = (int) Math.min(missing, bytes.remaining());
    frame.put(bytes.slice(bytes.position(), Math.min(count, frame.remaining())));
    int fresh = Math.min(count, end.length);
    System.arraycopy(end, fresh, end, 0, end.length - fresh);
    bytes.position(bytes.position() + count - fresh).get(end, end.length - fresh, fresh);
    missing -= count;
  }

  private void deliver(ByteBuffer whole, long wholeLength) {
    Message message;
    try {
      message = Frames.decode(whole);
    } catch (FormatException e) {
      refuse(whole, wholeLength > Frames.MAX_BYTES ? Errno.EOVERFLOW : Errno.EPROTO, e);
      return;
    }
    listener.received(message);
  }

  private void refuse(ByteBuffer start, int errnum, FormatException why) {
    Message remains;
    try {
      remains = Frames.salvage(start, end);
    } catch (FormatException e) {
      return; // There is no telling whom to answer.
    }
    listener.unreadable(remains, errnum, String.valueOf(why.getMessage()));
  }
}
