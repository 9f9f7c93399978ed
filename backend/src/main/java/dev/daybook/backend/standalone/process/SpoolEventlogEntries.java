package dev.daybook.backend.standalone.process;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Timestamp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** Makes eventlog entries (RFC 18), each dated by the spool file that is the evidence for it. */
final class SpoolEventlogEntries {
  private SpoolEventlogEntries() {}

  static ObjectNode entry(Path evidence, String name) throws IOException {
    long micros =
        Files.getLastModifiedTime(evidence, LinkOption.NOFOLLOW_LINKS).to(TimeUnit.MICROSECONDS);
    return Json.object().put("timestamp", new Timestamp(micros).seconds()).put("name", name);
  }

  static ObjectNode entry(Path evidence, String name, ObjectNode context) throws IOException {
    return entry(evidence, name).set("context", context);
  }
}
