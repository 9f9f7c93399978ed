package dev.daybook.scheduler.config;

import java.util.Set;

/** A user, by the names that a configuration knows users by. */
public record Account(String name, Set<String> groups) {
  /** An account that every access list admits. No real name is empty. */
  public static final Account ANYONE = new Account("", Set.of());

  /** A user that the system has no name for goes by number. */
  public static Account unnamed(long userid) {
    return new Account(Long.toString(userid), Set.of());
  }
}
