package dev.daybook.replay.source.input;

import dev.daybook.statemachine.format.Sizes;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyInputStream;

/**
 * A file that is being read once from its start, so it may be a pipe. Its content is decompressed.
 */
public final class SourceFile implements Closeable {
  private static final long FREE_EXPANSION = 1L << 30;
  private static final long MAX_EXPANSION_RATIO = 200;
  private static final int HEAD_BYTES = 64 << 10;

  private final Path path;
  private final long size;
  private final BoundedInputStream raw;
  private final InputStream content;

  public SourceFile(Path path) throws IOException {
    this.path = path;
    this.size = Files.size(path);
    this.raw =
        BoundedInputStream.builder().setInputStream(new FileInputStream(path.toFile())).get();
    this.content =
        new BufferedInputStream(
            new ProxyInputStream(Decompression.open(raw)) {
              private long count;

              @Override
              protected void afterRead(int bytes) throws IOException {
                long limit = FREE_EXPANSION + MAX_EXPANSION_RATIO * Math.max(size, raw.getCount());
                if ((count += bytes) > limit) {
                  throw new IOException(
                      "it expands to more than "
                          + Sizes.format(limit)
                          + "; decompress it first if you trust it");
                }
              }
            });
  }

  public Path path() {
    return path;
  }

  public InputStream content() {
    return content;
  }

  /**
   * The first bytes of the content, which are still to be read. If it is cut short, reading it will
   * say so.
   */
  public byte[] head() throws IOException {
    ByteArrayOutputStream head = new ByteArrayOutputStream();
    content.mark(HEAD_BYTES + 1);
    try {
      for (int next; head.size() < HEAD_BYTES && (next = content.read()) >= 0; ) {
        head.write(next);
      }
    } catch (IOException e) {
      if (head.size() == 0) {
        throw e;
      }
    }
    content.reset();
    return head.toByteArray();
  }

  /** How many of something the whole file should hold, if the part read so far holds so many. */
  public long extrapolate(long soFar) {
    return Math.max(soFar, (long) ((double) soFar * size / Math.max(1, raw.getCount())));
  }

  @Override
  public void close() throws IOException {
    content.close();
  }
}
