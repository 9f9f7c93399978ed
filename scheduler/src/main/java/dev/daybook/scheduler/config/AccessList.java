package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import java.util.Collections;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Who may submit to a queue (RFC 33), or has a role. With neither list given, anyone. */
public record AccessList(@Nullable Set<String> users, @Nullable Set<String> groups) {
  static final AccessList ANYONE = new AccessList(null, null);

  AccessList overriddenBy(Fields access) {
    access.allowOnly("allow-user", "allow-group");
    return new AccessList(
        access.has("allow-user") ? Set.copyOf(access.texts("allow-user")) : users,
        access.has("allow-group") ? Set.copyOf(access.texts("allow-group")) : groups);
  }

  public boolean admits(Account account) {
    return equals(ANYONE)
        || account.equals(Account.ANYONE)
        || (users != null && users.contains(account.name()))
        || (groups != null && !Collections.disjoint(groups, account.groups()));
  }
}
