package dev.daybook.backend.attached.relay;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;

/**
 * What a daemon and its relay say to each other, in Flux's frames. A relay outlives upgrades, so a
 * daemon must go on speaking every version that has been released.
 *
 * <pre>
 * relay:  hello  version, pid, broker, matchtag base, resumed
 * daemon: attach
 * relay:  all that it keeps, in order; then whatever comes
 * </pre>
 *
 * A request or untagged response that the relay keeps has a ticket as its newest route. Responses
 * echo it, so one message both answers a request and says that it is answered. What is not ended
 * that way is ended by {@code ack}, with the ticket. {@code resume} comes just before a stream's
 * request, and has the payload of its last response.
 */
public final class RelayProtocol {
  public static final String VERSION = "1";
  public static final String HELLO = "hello";
  public static final String ATTACH = "attach";
  public static final String ACK = "ack";
  public static final String RESUME = "resume";

  /** From a daemon that serves, so that whoever asks again is answered. */
  public static final String END_ORPHANS = "end-orphans";

  /** Each daemon has a range of so many matchtags. */
  public static final int MATCHTAGS = 1 << 20;

  /** The exit code of a relay that finds another in its state directory. */
  public static final int EXIT_DUPLICATE = 3;

  private RelayProtocol() {}

  /** Tells one broker from another at the same path: its socket holds its inode while it lives. */
  public static String identify(Path brokerSocket) throws IOException {
    return Files.readAttributes(brokerSocket, BasicFileAttributes.class).fileKey().toString();
  }
}
