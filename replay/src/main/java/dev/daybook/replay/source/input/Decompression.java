package dev.daybook.replay.source.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Set;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.input.BOMInputStream;

/** A file's content, whether it is plain or compressed, and whatever its name says. */
public final class Decompression {
  private static final Set<String> COMPRESSIONS =
      Set.of(
          CompressorStreamFactory.GZIP, CompressorStreamFactory.BZIP2, CompressorStreamFactory.XZ);

  /** Twice what {@code xz -9} needs. */
  private static final int MAX_DECODER_KIB = 128 << 10;

  private Decompression() {}

  /** The stream supports {@code mark}. */
  public static InputStream open(InputStream file) {
    InputStream plain = new BufferedInputStream(file);
    try {
      return new BufferedInputStream(
          new CompressorStreamFactory(true, MAX_DECODER_KIB)
              .createCompressorInputStream(plain, COMPRESSIONS));
    } catch (CompressorException notCompressed) {
      return plain;
    }
  }

  public static BufferedReader text(InputStream content) throws IOException {
    return new BufferedReader(
        new InputStreamReader(BOMInputStream.builder().setInputStream(content).get(), UTF_8));
  }
}
