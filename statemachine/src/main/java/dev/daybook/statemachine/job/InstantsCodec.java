package dev.daybook.statemachine.job;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.codec.Decoder;
import dev.daybook.statemachine.codec.Encoder;
import dev.daybook.statemachine.format.FormatException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The lists of times in one chunk of a snapshot. Each is the number of the longest list so far that
 * it begins with, and the times that it adds. The bytes do not depend on which lists were shared.
 */
final class InstantsCodec {
  private record Step(int from, long micros) {}

  private final Map<Step, Integer> numbers = new HashMap<>();
  private final Map<Instants, Integer> written = new HashMap<>(Map.of(Instants.NONE, 0));
  private final List<Instants> lists = new ArrayList<>(List.of(Instants.NONE));

  void write(Encoder out, Instants list) {
    Deque<Instants> unseen = new ArrayDeque<>(0);
    Instants seen = list;
    for (; !written.containsKey(seen); seen = requireNonNull(seen.earlier)) {
      unseen.push(seen);
    }
    int number = requireNonNull(written.get(seen));
    int known = number;
    List<Instants> added = new ArrayList<>();
    for (Instants next : unseen) {
      int fresh = numbers.size() + 1;
      number = numbers.computeIfAbsent(new Step(number, next.last.micros()), unused -> fresh);
      written.put(next, number);
      if (number == fresh) {
        added.add(next);
      } else {
        known = number;
      }
    }
    out.unsigned(known).list(added, (to, next) -> to.time(next.last));
  }

  Instants read(Decoder in) {
    int known = in.unsignedInt();
    if (known >= lists.size()) {
      throw new FormatException("a job names restarts that have not been given");
    }
    Instants list = lists.get(known);
    for (int left = in.count(); left > 0; left--) {
      list = list.then(in.time());
      lists.add(list);
    }
    return list;
  }
}
