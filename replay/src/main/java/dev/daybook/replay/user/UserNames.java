package dev.daybook.replay.user;

import static java.util.Objects.requireNonNull;

import dev.daybook.statemachine.job.Job;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** The names that tables and exports give users. Each is looked up once. Any thread may call it. */
public final class UserNames {
  private static final Map<Long, String> KNOWN = new ConcurrentHashMap<>();

  private UserNames() {}

  /** Looks many users up at once, which is far quicker than one at a time. */
  public static void learn(Stream<Long> userids) {
    List<Long> unknown = userids.filter(id -> !KNOWN.containsKey(id)).distinct().toList();
    Map<Long, String> found = Passwd.namesOf(unknown);
    unknown.forEach(id -> KNOWN.put(id, found.getOrDefault(id, id.toString())));
  }

  /** A user's name, or the number if there is no such user here. */
  public static String of(long userid) {
    if (!KNOWN.containsKey(userid)) {
      learn(Stream.of(userid));
    }
    return requireNonNull(KNOWN.get(userid));
  }

  /** Another system's log names its own users, who need not be this host's. */
  public static String of(Job job) {
    return job.imported() != null ? job.imported().user() : of(job.userid());
  }
}
