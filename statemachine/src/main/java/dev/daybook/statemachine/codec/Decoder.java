package dev.daybook.statemachine.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what an {@link Encoder} wrote. Any other bytes give a {@link FormatException}. */
public final class Decoder {
  private final byte[] bytes;
  private final int end;
  private int position;

  public Decoder(byte[] bytes) {
    this.bytes = bytes;
    this.end = bytes.length;
  }

  /** Reads the rest of a heap buffer, without moving its position. */
  public Decoder(ByteBuffer buffer) {
    this.bytes = buffer.array();
    this.position = buffer.arrayOffset() + buffer.position();
    this.end = position + buffer.remaining();
  }

  public boolean hasMore() {
    return position < end;
  }

  int position() {
    return position;
  }

  byte[] bytesSince(int start) {
    return Arrays.copyOfRange(bytes, start, position);
  }

  /** Passes over some bytes if they come next, and says whether they did. */
  boolean skipIfNext(byte[] expected) {
    int after = Math.min(end, position + expected.length);
    boolean found = Arrays.equals(bytes, position, after, expected, 0, expected.length);
    position = found ? after : position;
    return found;
  }

  public long unsigned() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE && position < end; shift += 7) {
      byte next = bytes[position++];
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return value;
      }
    }
    throw new FormatException("a number is cut short or too long");
  }

  public long signed() {
    long zigzag = unsigned();
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  public int unsignedInt() {
    long value = unsigned();
    if (value < 0 || value > Integer.MAX_VALUE) {
      throw new FormatException("a number is out of range");
    }
    return (int) value;
  }

  public int signedInt() {
    long value = signed();
    if (value != (int) value) {
      throw new FormatException("a number is out of range");
    }
    return (int) value;
  }

  /** How many items follow. Each takes a byte at least, which bounds what a bad count can cost. */
  public int count() {
    int count = unsignedInt();
    if (count > end - position) {
      throw new FormatException("a length runs past the end of the record");
    }
    return count;
  }

  public double real() {
    return Double.longBitsToDouble(Long.reverseBytes(unsigned()));
  }

  public boolean flag() {
    return unsigned() != 0;
  }

  JobId id() {
    return new JobId(unsigned());
  }

  public Timestamp time() {
    long micros = signed();
    return micros == Timestamp.NEVER.micros() ? Timestamp.NEVER : new Timestamp(micros);
  }

  public Duration duration() {
    return Duration.of(signed(), ChronoUnit.MICROS);
  }

  public String text() {
    int length = count();
    position += length;
    return new String(bytes, position - length, length, UTF_8);
  }

  public byte[] block() {
    int length = count();
    position += length;
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  public <T> @Nullable T optional(Function<Decoder, T> reader) {
    return flag() ? reader.apply(this) : null;
  }

  public <T> List<T> list(Function<Decoder, T> reader) {
    List<T> values = new ArrayList<>();
    for (int left = count(); left > 0; left--) {
      values.add(reader.apply(this));
    }
    return List.copyOf(values);
  }
}
