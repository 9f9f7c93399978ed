package dev.daybook.backend.attached.broker;

import dev.daybook.backend.attached.relay.RelayProtocol;
import dev.daybook.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * What a relay says of itself.
 *
 * @param matchtagBase this daemon's matchtags lie above it
 * @param resumed whether it has served an earlier daemon
 */
record RelayGreeting(long pid, int matchtagBase, boolean resumed) {
  /** Refuses a relay that this daemon must not use. Ending one is for a person to decide. */
  static RelayGreeting of(Message hello, Path brokerSocket) throws IOException {
    List<String> words = hello.routes();
    if (!hello.topic().equals(RelayProtocol.HELLO) || words.size() < 2) {
      throw new IOException("what listens on the state directory's relay socket is not a relay");
    }
    if (!words.get(0).equals(RelayProtocol.VERSION)) {
      throw new IOException(
          "the relay speaks version %s, and this Daybook %s; go back to the Daybook that started it, or kill process %s"
              .formatted(words.get(0), RelayProtocol.VERSION, words.get(1)));
    }
    if (!Files.exists(brokerSocket) || !words.get(2).equals(RelayProtocol.identify(brokerSocket))) {
      throw new IOException(
          "the state directory's relay, process %s, holds another Flux instance than %s; stop that one first"
              .formatted(words.get(1), brokerSocket));
    }
    return new RelayGreeting(
        Long.parseLong(words.get(1)),
        Integer.parseInt(words.get(3)),
        Boolean.parseBoolean(words.get(4)));
  }
}
