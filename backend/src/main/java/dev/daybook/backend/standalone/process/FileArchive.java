package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads the files that a jobspec carries (RFC 37), none of which may lead out of its directory. */
final class FileArchive {
  private static final int TYPE_BITS = 0170000;
  private static final int DIRECTORY = 0040000;
  private static final int REGULAR = 0100000;
  private static final int LINK = 0120000;
  private static final int OWNER_BITS = 0700;
  private static final byte[] NO_DATA = {};

  /** A link's data are its target. A regular file has zeros after its data, up to its size. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Entry(String path, int mode, long size, byte[] data) {}

  private final Map<String, Entry> byPath = new LinkedHashMap<>();

  private FileArchive() {}

  /** Each directory comes before what it holds. */
  static Collection<Entry> of(JsonNode archive) {
    FileArchive files = new FileArchive();
    if (archive.isArray()) {
      archive.forEach(file -> files.add(file.path("path").asText(), file));
    }
    archive.forEachEntry(files::add);
    return files.byPath.values();
  }

  private void add(String name, JsonNode file) {
    addParents(name);
    int mode = file.path("mode").asInt(0600);
    Entry entry =
        switch (mode & TYPE_BITS) {
          case DIRECTORY -> new Entry(name, mode | OWNER_BITS, 0, NO_DATA);
          case REGULAR, 0 -> {
            byte[] data = file.has("data") ? content(name, file) : NO_DATA;
            yield new Entry(
                name,
                mode,
                file.has("data") ? data.length : Math.max(0, file.path("size").asLong()),
                data);
          }
          case LINK -> new Entry(name, mode, 0, file.path("data").asText().getBytes(UTF_8));
          default -> throw refusal(name, "is not a file, a directory or a link");
        };
    Entry earlier = byPath.put(name, entry);
    if (earlier != null && !(isDirectory(earlier) && isDirectory(entry))) {
      throw refusal(name, "is given twice");
    }
  }

  private void addParents(String name) {
    List<String> parts = List.of(name.split("/", -1));
    if (parts.contains("") || parts.contains(".") || parts.contains("..")) {
      throw refusal(name, "must be a relative path without . or ..");
    }
    for (int slash = name.indexOf('/'); slash >= 0; slash = name.indexOf('/', slash + 1)) {
      if (!isDirectory(
          byPath.computeIfAbsent(
              name.substring(0, slash),
              path -> new Entry(path, DIRECTORY | OWNER_BITS, 0, NO_DATA)))) {
        throw refusal(name, "leads through a file or a link");
      }
    }
  }

  private static boolean isDirectory(Entry entry) {
    return (entry.mode & TYPE_BITS) == DIRECTORY;
  }

  private static byte[] content(String name, JsonNode file) {
    JsonNode data = file.path("data");
    return switch (file.path("encoding").asText()) {
      case "" -> Json.bytes(data);
      case "utf-8" -> data.asText().getBytes(UTF_8);
      case "base64" -> Base64.getMimeDecoder().decode(data.asText());
      default -> throw refusal(name, "must have the encoding utf-8 or base64, or none");
    };
  }

  private static IllegalArgumentException refusal(String name, String fault) {
    return new IllegalArgumentException("attributes.system.files: '" + name + "' " + fault);
  }
}
