package dev.daybook.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Whoever runs the tests. In a container that is often a user with no account. */
public final class ThisUser {
  /** From the kernel: Java 17's {@code UnixSystem} takes a user with no account for root. */
  public static final long ID = read();

  private ThisUser() {}

  private static long read() {
    try {
      return Integer.toUnsignedLong((int) Files.getAttribute(Path.of("/proc/self"), "unix:uid"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
