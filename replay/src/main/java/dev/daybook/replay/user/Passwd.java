package dev.daybook.replay.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Users' names and ids, from getent so that a site's directory is asked too. Many are asked about
 * at once, as each call starts a process.
 */
public final class Passwd {
  private static final int KEYS_PER_CALL = 2000;

  private Passwd() {}

  /** Users that do not exist here are left out. */
  public static Map<Long, String> namesOf(Collection<Long> userids) {
    Map<Long, String> names = new HashMap<>();
    entries(userids.stream().map(String::valueOf))
        .forEach(entry -> names.putIfAbsent(Long.valueOf(entry[2]), entry[0]));
    return names;
  }

  /** The ids of some named users. A directory may answer with a name in another case. */
  public static Map<String, Long> idsOf(Collection<String> names) {
    Map<String, Long> exact = new HashMap<>();
    Map<String, Long> anyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String[] entry : entries(names.stream())) {
      exact.put(entry[0], Long.valueOf(entry[2]));
    }
    exact.forEach(
        (name, id) -> {
          if (!names.contains(name)) {
            anyCase.put(name, id);
          }
        });
    names.stream()
        .filter(anyCase::containsKey)
        .forEach(name -> exact.putIfAbsent(name, anyCase.get(name)));
    return exact;
  }

  private static List<String[]> entries(Stream<String> keys) {
    List<String> all =
        keys.filter(key -> !key.isEmpty() && key.indexOf('\0') < 0).distinct().toList();
    List<String[]> entries = new ArrayList<>();
    for (int from = 0; from < all.size(); from += KEYS_PER_CALL) {
      List<String> command = new ArrayList<>(List.of("getent", "passwd", "--"));
      command.addAll(all.subList(from, Math.min(all.size(), from + KEYS_PER_CALL)));
      try (InputStream out =
          new ProcessBuilder(command).redirectError(Redirect.DISCARD).start().getInputStream()) {
        new String(out.readAllBytes(), UTF_8)
            .lines()
            .map(line -> line.split(":", -1))
            .filter(entry -> entry.length > 2)
            .forEach(entries::add);
      } catch (IOException e) {
        throw new UncheckedIOException("cannot look users up: " + e.getMessage(), e);
      }
    }
    return entries;
  }
}
