package dev.daybook.scheduler.priority;

import static java.util.Objects.requireNonNull;

import dev.daybook.scheduler.config.Bank;
import dev.daybook.scheduler.config.PriorityConfig;
import dev.daybook.scheduler.core.Rejection;
import dev.daybook.scheduler.port.UserDirectory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.state.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The banks and their users, and Slurm's classic fair-share formula over them. */
public final class ShareTree {
  /**
   * One bank or user. Fractions are of the whole cluster.
   *
   * @param userid null for a bank
   */
  public record Standing(
      String bank,
      @Nullable Long userid,
      int depth,
      long shares,
      double share,
      double coreSeconds,
      double usage,
      double effectiveUsage) {
    public double factor() {
      return Math.pow(2, -effectiveUsage / share);
    }
  }

  private record Member(String bank, @Nullable Long userid, long shares, List<Member> children) {}

  private final Member root = new Member("", null, 1, new ArrayList<>());
  private final Map<Long, List<String>> banksByUser = new HashMap<>();

  private final boolean requiresBank;

  public ShareTree(PriorityConfig config, UserDirectory users) {
    requiresBank = config.requiresBank();
    Map<String, Member> banks = new HashMap<>(Map.of("", root));
    for (Bank bank : config.banks()) {
      Member member = new Member(bank.name(), null, bank.shares(), new ArrayList<>());
      banks.put(bank.name(), member);
      requireNonNull(banks.get(bank.parent())).children.add(member);
      // A user who has left the system must not keep the backend from starting.
      bank.users()
          .forEach(
              (name, user) ->
                  (user.userid() != null ? OptionalLong.of(user.userid()) : users.userid(name))
                      .ifPresent(userid -> addUser(member, userid, user)));
    }
  }

  private void addUser(Member bank, long userid, Bank.Member user) {
    bank.children.add(new Member(bank.bank, userid, user.shares(), List.of()));
    List<String> theirs = banksByUser.computeIfAbsent(userid, unused -> new ArrayList<>());
    theirs.add(user.isDefault() ? 0 : theirs.size(), bank.bank);
  }

  boolean hasBanks() {
    return !root.children.isEmpty();
  }

  /**
   * The bank that a job is charged to: the one that it names, or else its user's default or first.
   */
  public @Nullable String bankFor(long userid, @Nullable String named) {
    List<String> theirs = banksByUser.getOrDefault(userid, List.of());
    if (named != null && hasBanks() && !theirs.contains(named)) {
      throw Rejection.invalid(
          "bank: you are not in "
              + FormatException.quote(named)
              + "; "
              + (theirs.isEmpty()
                  ? "you are in no bank"
                  : "your banks are " + String.join(", ", theirs)));
    }
    if (theirs.isEmpty() && requiresBank) {
      throw new Rejection(
          Rejection.Kind.DENIED,
          "bank: you are in no bank, and priority.require-bank is set; ask the administrator to add you to one");
    }
    return named != null || theirs.isEmpty() ? named : theirs.get(0);
  }

  /** Every bank and user, each after its parent. With no banks, all users have equal shares. */
  public List<Standing> standings(Map<Usage.Payer, Double> usage) {
    double total = usage.values().stream().mapToDouble(Double::doubleValue).sum();
    Map<Usage.Payer, Double> charged = usage;
    Member top = root;
    if (!hasBanks()) {
      Map<Long, Double> byUser = new TreeMap<>();
      usage.forEach((payer, used) -> byUser.merge(payer.userid(), used, Double::sum));
      charged =
          byUser.entrySet().stream()
              .collect(
                  Collectors.toMap(
                      user -> new Usage.Payer("", user.getKey()), Map.Entry::getValue));
      top =
          new Member(
              "",
              null,
              1,
              byUser.keySet().stream()
                  .map(userid -> new Member("", userid, 1, List.of()))
                  .toList());
    }
    List<Standing> standings = new ArrayList<>();
    addChildren(top, null, charged, total, standings);
    return standings;
  }

  private static void addChildren(
      Member parent,
      @Nullable Standing above,
      Map<Usage.Payer, Double> usage,
      double total,
      List<Standing> standings) {
    double siblingShares = parent.children.stream().mapToLong(Member::shares).sum();
    for (Member child : parent.children) {
      double part = child.shares / siblingShares;
      double used = usedBy(child, usage);
      double actual = total == 0 ? 0 : used / total;
      // Below the top, each also carries its part of what its siblings have used.
      Standing standing =
          above == null
              ? new Standing(child.bank, child.userid, 0, child.shares, part, used, actual, actual)
              : new Standing(
                  child.bank,
                  child.userid,
                  above.depth + 1,
                  child.shares,
                  above.share * part,
                  used,
                  actual,
                  actual + (above.effectiveUsage - actual) * part);
      standings.add(standing);
      addChildren(child, standing, usage, total, standings);
    }
  }

  private static double usedBy(Member member, Map<Usage.Payer, Double> usage) {
    return member.userid != null
        ? usage.getOrDefault(new Usage.Payer(member.bank, member.userid), 0.0)
        : member.children.stream().mapToDouble(child -> usedBy(child, usage)).sum();
  }
}
