package dev.daybook.cli.job;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.command.PlainArguments;
import dev.daybook.cli.command.UsageException;
import dev.daybook.cli.command.Users;
import dev.daybook.statemachine.format.Json;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that choose jobs, as a picocli mixin that yields an RFC 43 constraint. */
public final class FilterOptions {
  private static final String EVERYONE = "all";

  @Option(
      names = {"-a", "--all"},
      description = "Include inactive jobs.")
  boolean inactiveToo;

  @Option(
      names = {"-A", "--all-users"},
      description = "Include every user's jobs.")
  boolean everyone;

  @Option(
      names = {"-f", "--filter"},
      split = ",",
      paramLabel = "STATE",
      description =
          "Only these states (depend, priority, sched, run, cleanup, inactive; pending, running,"
              + " active) or results (completed, failed, canceled, timeout).")
  List<String> statesAndResults = new ArrayList<>();

  @Option(
      names = {"-u", "--user"},
      split = ",",
      paramLabel = "USER",
      description = "Only these users' jobs: names, user ids or 'all'.")
  List<String> users = new ArrayList<>();

  @Option(
      names = {"-q", "--queue"},
      split = ",",
      paramLabel = "QUEUE",
      description = "Only jobs in these queues.")
  List<String> queues = new ArrayList<>();

  @Option(
      names = "--bank",
      split = ",",
      paramLabel = "BANK",
      description = "Only jobs that are charged to these banks.")
  List<String> banks = new ArrayList<>();

  @Option(names = "--name", paramLabel = "NAME", description = "Only jobs of this name.")
  List<String> names = new ArrayList<>();

  boolean take(String option, PlainArguments arguments) {
    switch (option) {
      case "-a", "--all" -> inactiveToo = true;
      case "-A", "--all-users" -> everyone = true;
      case "-f", "--filter" -> statesAndResults.addAll(arguments.values());
      case "-u", "--user" -> users.addAll(arguments.values());
      case "-q", "--queue" -> queues.addAll(arguments.values());
      case "--name" -> names.add(arguments.value());
      default -> {
        return false;
      }
    }
    return true;
  }

  /** For a live listing, which shows the caller's active jobs unless an option says otherwise. */
  public ObjectNode constraint(long caller) {
    return build(inactiveToo, everyone ? List.of() : List.of(caller), false);
  }

  /**
   * For a history, which shows every job unless an option says otherwise.
   *
   * @param namesItsUsers whether they are the history's own, and not this host's
   */
  public ObjectNode constraintOnHistory(boolean namesItsUsers) {
    return build(true, List.of(), namesItsUsers);
  }

  /** Whether any option leaves jobs out. */
  public boolean narrows() {
    return !(statesAndResults.isEmpty()
        && users.isEmpty()
        && queues.isEmpty()
        && banks.isEmpty()
        && names.isEmpty());
  }

  private ObjectNode build(boolean withInactive, List<Long> defaultUsers, boolean byName) {
    ObjectNode constraint = Json.object();
    ArrayNode terms = constraint.putArray("and");
    List<Long> userids = users.isEmpty() ? defaultUsers : byName ? List.of() : userids();
    if (!userids.isEmpty()) {
      userids.forEach(terms.addObject().putArray("userid")::add);
    } else if (!users.isEmpty() && !users.contains(EVERYONE)) {
      ArrayNode either = terms.addObject().putArray("or");
      users.forEach(either.addObject().putArray("user")::add);
      users.stream()
          .filter(Users::isNumber)
          .map(Users::id)
          .forEach(either.addObject().putArray("userid")::add);
    }
    if (!banks.isEmpty()) {
      banks.forEach(terms.addObject().putArray("bank")::add);
    }
    if (statesAndResults.isEmpty()) {
      int states = JobNames.ACTIVE | (withInactive ? JobNames.INACTIVE : 0);
      terms.addObject().putArray("states").add(states);
    } else {
      terms.add(stateTerm());
    }
    if (!queues.isEmpty()) {
      queues.forEach(terms.addObject().putArray("queue")::add);
    }
    if (!names.isEmpty()) {
      names.forEach(terms.addObject().putArray("name")::add);
    }
    return constraint;
  }

  private List<Long> userids() {
    return users.contains(EVERYONE) ? List.of() : users.stream().map(Users::id).toList();
  }

  private ObjectNode stateTerm() {
    int states = 0;
    int results = 0;
    for (String name : statesAndResults) {
      if (JobNames.stateBits(name) == 0 && JobNames.resultBit(name) == 0) {
        throw new UsageException(
            "--filter: '" + name + "' is not a state or a result; see daybook jobs --help");
      }
      states |= JobNames.stateBits(name);
      results |= JobNames.resultBit(name);
    }
    ObjectNode term = Json.object();
    ArrayNode either = term.putArray("or");
    if (states != 0) {
      either.addObject().putArray("states").add(states);
    }
    if (results != 0) {
      either.addObject().putArray("results").add(results);
    }
    return term;
  }
}
