package dev.daybook.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.protocol.Message.Header;
import dev.daybook.statemachine.format.FormatException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Messages as bytes on a stream socket. Where Flux and RFC 3 differ (the order of the magic, what
 * the length counts, the NUL after a topic) this writes what Flux writes.
 *
 * <pre>
 * frame = 12 00 EE FF, u32 length of the parts, parts
 * parts = [route..., empty part] [topic] [payload] header
 * part  = u8 n, n bytes  |  FF, u32 n, n bytes
 * </pre>
 */
public final class Frames {
  /** The largest frame that is read. */
  public static final int MAX_BYTES = 16 << 20;

  /** A response repeats its request's topic and routes, so they must leave it room. */
  private static final int MAX_NAME_BYTES = 4096;

  /** Far more than the routes through the deepest overlay. */
  private static final int MAX_PARTS = 128;

  private static final int MAGIC = 0x1200EEFF;
  static final int PREFIX_BYTES = 8;
  private static final int LONG_PART = 0xFF;
  static final int HEADER_BYTES = 20;
  private static final short HEADER_MAGIC_AND_VERSION = (short) 0x8E01;

  private Frames() {}

  /**
   * The whole length of the frame that starts at the buffer's position, or -1 until its first eight
   * bytes are there. Consumes nothing.
   *
   * @throws FormatException if it is not a frame, or is larger than {@link #MAX_BYTES}
   */
  public static int length(ByteBuffer buffer) {
    long length = anyLength(buffer);
    if (length > MAX_BYTES) {
      throw new FormatException("a message of " + length + " bytes is over the limit of 16 MiB");
    }
    return (int) length;
  }

  static long anyLength(ByteBuffer buffer) {
    if (buffer.remaining() < PREFIX_BYTES) {
      return -1;
    }
    ByteBuffer prefix = buffer.slice();
    if (prefix.getInt() != MAGIC) {
      throw new FormatException("not a Flux message: wrong magic number");
    }
    return PREFIX_BYTES + Integer.toUnsignedLong(prefix.getInt());
  }

  /**
   * Reads the one frame that the buffer holds. Consumes nothing, and keeps no reference to it.
   *
   * @throws FormatException if it is garbled
   */
  public static Message decode(ByteBuffer wholeFrame) {
    if (length(wholeFrame) != wholeFrame.remaining()) {
      throw garbled("its length is wrong");
    }
    List<byte[]> parts = split(wholeFrame.slice().position(PREFIX_BYTES));
    Header header = decodeHeader(takeLast(parts, "header"));
    byte[] payload = has(header, Message.FLAG_PAYLOAD) ? takeLast(parts, "payload") : new byte[0];
    String topic = has(header, Message.FLAG_TOPIC) ? text(takeLast(parts, "topic")) : "";
    if (has(header, Message.FLAG_ROUTES)
        ? takeLast(parts, "route delimiter").length != 0
        : !parts.isEmpty()) {
      throw garbled("its parts do not match its flags");
    }
    List<String> routes = new ArrayList<>(parts.size());
    for (byte[] route : parts) {
      routes.add(text(route));
    }
    return new Message(header, routes, topic, payload);
  }

  /**
   * What it takes to refuse a frame that cannot be read: its routes, its header and, if that is
   * short, its topic.
   *
   * @param start the frame's first bytes
   * @param end its last {@link #HEADER_BYTES}
   * @throws FormatException if even those are garbled
   */
  static Message salvage(ByteBuffer start, byte[] end) {
    Header header = decodeHeader(end);
    ByteBuffer in = start.slice().position(PREFIX_BYTES);
    List<String> routes = new ArrayList<>();
    for (byte[] route = part(in); route.length > 0; route = part(in)) {
      if (routes.size() == MAX_PARTS - 4) {
        throw garbled("it has too many routes");
      }
      routes.add(text(route));
    }
    boolean isShort = in.hasRemaining() && Byte.toUnsignedInt(in.get(in.position())) < LONG_PART;
    return new Message(header, routes, isShort ? text(part(in)) : "overlong", new byte[0]);
  }

  /** The message's frame. The sender keeps it within {@link #MAX_BYTES}. */
  public static byte[] encode(Message message) {
    Header header = message.header();
    List<ByteBuffer> parts = new ArrayList<>();
    if (has(header, Message.FLAG_ROUTES)) {
      for (String route : message.routes()) {
        parts.add(ByteBuffer.wrap(route.getBytes(UTF_8)));
      }
      parts.add(ByteBuffer.allocate(0));
    }
    if (has(header, Message.FLAG_TOPIC)) {
      parts.add(ByteBuffer.wrap(message.topic().getBytes(UTF_8)));
    }
    if (has(header, Message.FLAG_PAYLOAD)) {
      parts.add(message.payload());
    }
    parts.add(encodeHeader(header));
    return join(parts);
  }

  private static List<byte[]> split(ByteBuffer in) {
    List<byte[]> parts = new ArrayList<>();
    while (in.hasRemaining()) {
      if (parts.size() == MAX_PARTS) {
        throw garbled("it has more than " + MAX_PARTS + " parts");
      }
      parts.add(part(in));
    }
    return parts;
  }

  private static byte[] part(ByteBuffer in) {
    int size = in.hasRemaining() ? Byte.toUnsignedInt(in.get()) : -1;
    if (size == LONG_PART) {
      size = in.remaining() < Integer.BYTES ? -1 : in.getInt();
    }
    if (size < 0 || size > in.remaining()) {
      throw garbled("a part runs past its end");
    }
    byte[] part = new byte[size];
    in.get(part);
    return part;
  }

  private static byte[] join(List<ByteBuffer> parts) {
    int length = 0;
    for (ByteBuffer part : parts) {
      length += 1 + (part.remaining() < LONG_PART ? 0 : Integer.BYTES) + part.remaining();
    }
    ByteBuffer out = ByteBuffer.allocate(PREFIX_BYTES + length).putInt(MAGIC).putInt(length);
    for (ByteBuffer part : parts) {
      if (part.remaining() < LONG_PART) {
        out.put((byte) part.remaining());
      } else {
        out.put((byte) LONG_PART).putInt(part.remaining());
      }
      out.put(part);
    }
    return out.array();
  }

  private static Header decodeHeader(byte[] part) {
    ByteBuffer in = ByteBuffer.wrap(part);
    if (part.length != HEADER_BYTES || in.getShort() != HEADER_MAGIC_AND_VERSION) {
      throw garbled("its header is not of version 1");
    }
    int type = Byte.toUnsignedInt(in.get());
    if (Integer.bitCount(type) != 1 || type > Message.TYPE_CONTROL) {
      throw garbled("its type is unknown");
    }
    int flags = Byte.toUnsignedInt(in.get());
    long userid = Integer.toUnsignedLong(in.getInt());
    return new Header(type, flags, userid, in.getInt(), in.getInt(), in.getInt());
  }

  private static ByteBuffer encodeHeader(Header header) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .putShort(HEADER_MAGIC_AND_VERSION)
        .put((byte) header.type())
        .put((byte) header.flags())
        .putInt((int) header.userid())
        .putInt(header.rolemask())
        .putInt(header.nodeidOrErrnum())
        .putInt(header.matchtag())
        .flip();
  }

  private static boolean has(Header header, int flag) {
    return (header.flags() & flag) != 0;
  }

  private static byte[] takeLast(List<byte[]> parts, String name) {
    if (parts.isEmpty()) {
      throw garbled("it has no " + name);
    }
    return parts.remove(parts.size() - 1);
  }

  /** RFC 3 ends a string with a NUL and Flux does not, so both are read. */
  private static String text(byte[] part) {
    if (part.length > MAX_NAME_BYTES) {
      throw garbled("its topic or a route is over " + MAX_NAME_BYTES + " bytes");
    }
    boolean terminated = part.length > 0 && part[part.length - 1] == 0;
    return new String(part, 0, terminated ? part.length - 1 : part.length, UTF_8);
  }

  private static FormatException garbled(String why) {
    return new FormatException("garbled message: " + why);
  }
}
