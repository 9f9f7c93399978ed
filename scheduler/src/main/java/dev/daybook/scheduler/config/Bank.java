package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One table under {@code [priority.banks]}.
 *
 * @param parent empty at the top of the tree
 * @param users by name or id
 * @param quota for all the jobs of this bank and those below it, together
 * @param perUser for each user's part of those jobs
 */
public record Bank(
    String name,
    String parent,
    long shares,
    Map<String, Member> users,
    Quota quota,
    Quota perUser) {
  private static final long MAX_SHARES = 1_000_000_000;
  private static final long MAX_USERID = 0xFFFF_FFFFL;
  private static final int MAX_DEPTH = 64;

  /**
   * A user in a bank.
   *
   * @param isDefault whether their jobs go to this bank unless they name another
   * @param userid null if the name has to be looked up
   */
  public record Member(long shares, boolean isDefault, @Nullable Long userid, Quota quota) {}

  /** Each comes after its parent. */
  static List<Bank> parseAll(Fields tables) {
    Map<String, Bank> banks = new LinkedHashMap<>();
    tables.keys().forEach(name -> add(tables, name, banks, 0));
    Set<String> haveDefault = new HashSet<>();
    for (Bank bank : banks.values()) {
      bank.users.forEach(
          (user, member) -> {
            if (member.isDefault && !haveDefault.add(user)) {
              throw tables
                  .object(bank.name)
                  .object("users")
                  .error(user, "another bank is this user's default already");
            }
          });
    }
    return List.copyOf(banks.values());
  }

  private static void add(Fields tables, String name, Map<String, Bank> banks, int depth) {
    if (banks.containsKey(name)) {
      return;
    }
    Fields bank = tables.object(name);
    bank.allowOnly("parent", "shares", "users", "limits");
    String parent = bank.text("parent", "");
    if (name.isEmpty() || (!parent.isEmpty() && (!tables.has(parent) || depth == MAX_DEPTH))) {
      throw bank.error(
          "parent",
          "expected another bank, in a tree of up to " + MAX_DEPTH + " levels with no circle");
    }
    if (!parent.isEmpty()) {
      add(tables, parent, banks, depth + 1);
    }
    Fields limits = bank.optionalObject("limits");
    Quota perUser = Quota.NONE.overriddenBy(limits.optionalObject("per-user"));
    Fields users = bank.optionalObject("users");
    Map<String, Member> members = new LinkedHashMap<>();
    users.keys().forEach(user -> members.put(user, member(users, user, perUser)));
    banks.put(
        name,
        new Bank(
            name,
            parent,
            bank.integer("shares", 1, MAX_SHARES, 1),
            members,
            Quota.NONE.overriddenBy(limits, "per-user"),
            perUser));
  }

  /** A bare number is the user's shares. */
  private static Member member(Fields users, String user, Quota perUser) {
    if (!users.node().path(user).isObject()) {
      return new Member(users.integer(user, 1, MAX_SHARES), false, null, perUser);
    }
    Fields member = users.object(user);
    member.allowOnly("shares", "default", "userid", "limits");
    return new Member(
        member.integer("shares", 1, MAX_SHARES, 1),
        member.bool("default", false),
        member.has("userid") ? Long.valueOf(member.integer("userid", 0, MAX_USERID)) : null,
        perUser.overriddenBy(member.optionalObject("limits")));
  }
}
