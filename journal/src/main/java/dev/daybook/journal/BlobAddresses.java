package dev.daybook.journal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Gives each new blob its address, and finds the blobs that are stored already. For one thread.
 *
 * <p>A power cut can keep an unacknowledged record and lose its blob. Each start therefore goes on
 * in a new file: that address is never given out again.
 */
public final class BlobAddresses {
  private static final int REMEMBERED_BLOBS = 16_384;

  /** Takes the bytes that belong at an address. */
  public interface Sink {
    void write(long address, ByteBuffer bytes) throws IOException;
  }

  private final Sink sink;
  private final long fileBytes;
  private final MessageDigest sha256;

  /** By digest, the least recently used first. */
  private final Map<String, BlobRef> recent = new LinkedHashMap<>(16, 0.75f, true);

  private long end;
  private boolean hasOwnFile;

  /** {@code end} is the address at which the blobs so far end. */
  public BlobAddresses(long end, Sink sink) {
    this(end, sink, SegmentSizes.DEFAULT.blobFileBytes());
  }

  BlobAddresses(long end, Sink sink, long fileBytes) {
    this.end = end;
    this.sink = sink;
    this.fileBytes = fileBytes;
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every Java runtime has SHA-256", e);
    }
  }

  public BlobRef store(byte[] content) throws IOException {
    if (content.length > Blobs.MAX_BYTES) {
      throw new IOException(
          "a blob of %s bytes is over the limit of %s".formatted(content.length, Blobs.MAX_BYTES));
    }
    String digest = HexFormat.of().formatHex(sha256.digest(content));
    BlobRef ref = recent.get(digest);
    if (ref == null) {
      ref = append(content);
      recent.put(digest, ref);
      if (recent.size() > REMEMBERED_BLOBS) {
        recent.remove(recent.keySet().iterator().next());
      }
    }
    return ref;
  }

  /** Forgets what is stored, and returns an address above all of it. */
  public long closeToSharing() {
    recent.clear();
    return end;
  }

  private BlobRef append(byte[] content) throws IOException {
    BlobRef ref = new BlobRef(end, Blobs.checksum(content));
    if (!hasOwnFile || ref.offset() >= fileBytes) {
      ref = BlobRef.at(ref.fileNumber() + 1, 0, ref.checksum());
    }
    ByteBuffer entry =
        ByteBuffer.allocate(Blobs.HEADER_BYTES + content.length).order(LITTLE_ENDIAN);
    sink.write(
        ref.address(), entry.putInt(ref.checksum()).putInt(content.length).put(content).flip());
    hasOwnFile = true;
    end = ref.address() + entry.capacity();
    return ref;
  }
}
