package dev.daybook.backend.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Something that reads untrusted bytes, with valid inputs to start a search from. */
record Target(String name, Reader reader, List<byte[]> seeds) {
  interface Reader {
    void read(byte[] input) throws IOException;
  }

  static Target ofText(String name, Consumer<String> reader, String... seeds) {
    return ofBytes(name, input -> reader.accept(new String(input, UTF_8)), seeds);
  }

  static Target ofBytes(String name, Reader reader, String... seeds) {
    return new Target(name, reader, Stream.of(seeds).map(seed -> seed.getBytes(UTF_8)).toList());
  }
}
