package dev.daybook.backend.standalone.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.SPARSE;
import static java.nio.file.StandardOpenOption.WRITE;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/** Unpacks the files that a jobspec carries (RFC 37), and writes nowhere but under the target. */
final class FileArchive {
  private static final int TYPE_BITS = 0170000;
  private static final int DIRECTORY = 0040000;
  private static final int REGULAR = 0100000;
  private static final int LINK = 0120000;
  private static final int PERMISSION_BITS = 0777;
  private static final int OWNER_BITS = 0700;

  private FileArchive() {}

  static void extract(JsonNode archive, Path target) throws IOException {
    if (archive.isArray()) {
      for (JsonNode file : archive) {
        extract(file.path("path").asText(), file, target);
      }
    }
    for (Map.Entry<String, JsonNode> file : archive.properties()) {
      extract(file.getKey(), file.getValue(), target);
    }
  }

  private static void extract(String name, JsonNode file, Path target) throws IOException {
    Path path = place(name, target);
    int mode = file.path("mode").asInt(0600);
    switch (mode & TYPE_BITS) {
      case DIRECTORY -> {
        makeDirectory(name, path);
        Files.setAttribute(path, "unix:mode", (mode & PERMISSION_BITS) | OWNER_BITS);
      }
      case REGULAR, 0 -> {
        write(name, file, path);
        Files.setAttribute(path, "unix:mode", mode & PERMISSION_BITS);
      }
      case LINK -> Files.createSymbolicLink(path, pathOf(file.path("data").asText()));
      default -> throw refusal(name, "is not a file, a directory or a link");
    }
  }

  /** Makes the directories above a name. None may be a link, which could lead anywhere. */
  private static Path place(String name, Path target) throws IOException {
    List<String> parts = List.of(name.split("/", -1));
    if (parts.contains("") || parts.contains(".") || parts.contains("..")) {
      throw refusal(name, "must be a relative path without . or ..");
    }
    Path path = target;
    for (String part : parts) {
      makeDirectory(name, path);
      path = path.resolve(pathOf(part));
    }
    return path;
  }

  private static void makeDirectory(String name, Path path) throws IOException {
    if (!Files.exists(path, NOFOLLOW_LINKS)) {
      Files.createDirectory(path);
    } else if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
      throw refusal(name, "leads through a file or a link");
    }
  }

  private static void write(String name, JsonNode file, Path path) throws IOException {
    if (Files.exists(path, NOFOLLOW_LINKS)) {
      throw refusal(name, "is given twice");
    }
    if (file.has("data")) {
      Files.write(path, content(name, file), CREATE_NEW);
      return;
    }
    long size = file.path("size").asLong();
    try (FileChannel zeros = FileChannel.open(path, CREATE_NEW, WRITE, SPARSE)) {
      if (size > 0) {
        zeros.write(ByteBuffer.allocate(1), size - 1);
      }
    }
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

  /** In an ASCII locale, a URI is Java's only way to a path with other characters. */
  private static Path pathOf(String text) {
    Path path = Path.of(text.startsWith("/") ? "/" : "");
    for (String part : text.split("/", -1)) {
      if (!part.isEmpty()) {
        String escaped = HexFormat.of().withPrefix("%").formatHex(part.getBytes(UTF_8));
        path = path.resolve(Path.of(URI.create("file:///" + escaped)).getName(0));
      }
    }
    return path;
  }

  private static IllegalArgumentException refusal(String name, String fault) {
    return new IllegalArgumentException("attributes.system.files: '" + name + "' " + fault);
  }
}
