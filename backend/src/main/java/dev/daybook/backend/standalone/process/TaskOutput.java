package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/** Turns one stream of one task into {@code data} entries, a line each as clients expect. */
final class TaskOutput {
  private static final int LONGEST_CHARACTER_BYTES = 4;

  /** What an entry takes beside its data. Counting it bounds a read of many short lines. */
  private static final int ENTRY_BYTES = 100;

  private final Spool spool;
  private final int task;
  private final OutputStreamKind channel;
  private final Path file;
  private long offset;
  private boolean finished;

  TaskOutput(Spool spool, int task, OutputStreamKind channel) {
    this.spool = spool;
    this.task = task;
    this.channel = channel;
    this.file = spool.output(task, channel);
  }

  boolean finished() {
    return finished;
  }

  /** Adds what is new to {@code entries}, and returns how much of the budget that took. */
  int read(int budgetBytes, boolean jobDone, List<ObjectNode> entries) throws IOException {
    long size = file.toFile().length();
    if (size < offset) {
      offset = 0; // The task has truncated its own output.
    }
    int spent = 0;
    if (size > offset) {
      byte[] bytes = next(Math.max(budgetBytes, LONGEST_CHARACTER_BYTES));
      int usable = jobDone && offset + bytes.length == size ? bytes.length : wholeCharacters(bytes);
      for (int from = 0; from < usable && spent < budgetBytes; ) {
        byte[] line = line(bytes, from, usable);
        entries.add(SpoolEventlogEntries.entry(file, "data", data(line)));
        from += line.length;
        offset += line.length;
        spent += line.length + ENTRY_BYTES;
      }
    }
    if (jobDone && offset >= size) {
      entries.add(SpoolEventlogEntries.entry(spool.done(), "data", context().put("eof", true)));
      finished = true;
      spent += ENTRY_BYTES;
    }
    return spent;
  }

  private byte[] next(int maxBytes) throws IOException {
    try (InputStream in = Files.newInputStream(file, LinkOption.NOFOLLOW_LINKS)) {
      in.skipNBytes(offset);
      return in.readNBytes(maxBytes);
    }
  }

  /** The length without a last character whose remaining bytes are still to come. */
  private static int wholeCharacters(byte[] bytes) {
    ByteBuffer tail = ByteBuffer.wrap(bytes);
    tail.position(Math.max(0, bytes.length - LONGEST_CHARACTER_BYTES));
    UTF_8
        .newDecoder()
        .onMalformedInput(CodingErrorAction.IGNORE)
        .decode(tail, CharBuffer.allocate(LONGEST_CHARACTER_BYTES), false);
    return tail.position();
  }

  private static byte[] line(byte[] bytes, int from, int limit) {
    int last = from;
    while (last < limit - 1 && bytes[last] != '\n') {
      last++;
    }
    return Arrays.copyOfRange(bytes, from, last + 1);
  }

  private ObjectNode data(byte[] line) {
    try {
      return context().put("data", UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString());
    } catch (CharacterCodingException notText) {
      return context()
          .put("data", Base64.getEncoder().encodeToString(line))
          .put("encoding", "base64");
    }
  }

  private ObjectNode context() {
    return Json.object().put("stream", channel.label()).put("rank", Integer.toString(task));
  }
}
