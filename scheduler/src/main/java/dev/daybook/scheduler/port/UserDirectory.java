package dev.daybook.scheduler.port;

import java.util.OptionalLong;

/** Finds the users that a configuration names. The engine asks only as it takes one up. */
@FunctionalInterface
public interface UserDirectory {
  /** Knows users only by their numbers. */
  UserDirectory NUMERIC =
      name ->
          name.matches("\\d{1,10}") ? OptionalLong.of(Long.parseLong(name)) : OptionalLong.empty();

  OptionalLong userid(String name);
}
