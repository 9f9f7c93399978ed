package dev.daybook.statemachine.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Timestamp;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A growing buffer of variable-length integers and text. Not thread-safe. */
public final class Encoder {
  static final int MAX_VARINT_BYTES = 10;

  private byte[] bytes;
  private int size;

  public Encoder(int capacity) {
    bytes = new byte[capacity];
  }

  /** Seven bits a byte, the lowest first. */
  public Encoder unsigned(long value) {
    reserve(MAX_VARINT_BYTES);
    long rest = value;
    while ((rest & ~0x7FL) != 0) {
      bytes[size++] = (byte) (rest | 0x80);
      rest >>>= 7;
    }
    bytes[size++] = (byte) rest;
    return this;
  }

  /** Zigzag, so that small negative numbers are short too. */
  public Encoder signed(long value) {
    return unsigned((value << 1) ^ (value >> 63));
  }

  /** With its bytes reversed, so that round numbers are short. */
  public Encoder real(double value) {
    return unsigned(Long.reverseBytes(Double.doubleToLongBits(value)));
  }

  public Encoder flag(boolean value) {
    return unsigned(value ? 1 : 0);
  }

  Encoder id(JobId id) {
    return unsigned(id.value());
  }

  public Encoder time(Timestamp time) {
    return signed(time.micros());
  }

  public Encoder duration(Duration duration) {
    return signed(TimeUnit.MICROSECONDS.convert(duration));
  }

  public Encoder text(String text) {
    return block(text.getBytes(UTF_8));
  }

  public Encoder block(byte[] block) {
    return unsigned(block.length).raw(block);
  }

  public Encoder raw(byte[] block) {
    reserve(block.length);
    System.arraycopy(block, 0, bytes, size, block.length);
    size += block.length;
    return this;
  }

  public <T> Encoder optional(@Nullable T value, BiConsumer<Encoder, T> writer) {
    flag(value != null);
    if (value != null) {
      writer.accept(this, value);
    }
    return this;
  }

  public <T> Encoder list(Collection<T> values, BiConsumer<Encoder, T> writer) {
    unsigned(values.size());
    for (T value : values) {
      writer.accept(this, value);
    }
    return this;
  }

  public int size() {
    return size;
  }

  /** Forgets all but the first bytes. */
  public void truncate(int keptBytes) {
    size = keptBytes;
  }

  /** What has been written, valid until the next write. */
  public ByteBuffer view() {
    return ByteBuffer.wrap(bytes, 0, size);
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  /** Some bytes, followed by what has been written. */
  public byte[] after(byte[] start) {
    byte[] joined = Arrays.copyOf(start, start.length + size);
    System.arraycopy(bytes, 0, joined, start.length, size);
    return joined;
  }

  private void reserve(int more) {
    if (size + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size + more, 2 * bytes.length));
    }
  }
}
