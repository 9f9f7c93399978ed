package dev.daybook.cli.batch;

import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import java.util.ArrayList;
import java.util.List;

/** What a script's directives come to. */
public final class Translation {
  /** In an output file's name, the number that an array's jobs share. */
  public static final String ARRAY_NUMBER = "{array}";

  /** In an output file's name, a job's place in its array. */
  public static final String ARRAY_INDEX = "{index}";

  private final Dialect dialect;
  private final List<Directive> options = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();
  final JobShape shape = new JobShape();
  List<String> interpreter;

  Translation(Dialect dialect, List<String> interpreter) {
    this.dialect = dialect;
    this.interpreter = interpreter;
  }

  void add(Directive.Setting from, String option, String value) {
    add(from.directive(), option + "=" + value);
  }

  void add(Directive from, String word) {
    options.add(new Directive(from.place(), List.of(word)));
  }

  /** For a directive that does not change what runs. */
  void passOver(Directive.Setting setting, String why) {
    note(setting.directive().place() + ": " + why);
  }

  void note(String text) {
    notes.add(text);
  }

  /** Takes ranges such as {@code 1,4-20:4%2}, as Slurm and PBS both write them. */
  void addArray(Directive.Setting setting) {
    String[] rangesAndThrottle = setting.text().split("%", 2);
    IdSet indexes = IdSet.EMPTY;
    for (String range : rangesAndThrottle[0].split(",", -1)) {
      String[] parts = range.split(":", 2);
      IdSet all = setting.read(parts[0], IdSet::parse);
      int step = parts.length == 1 ? 1 : Math.max(1, setting.count(parts[1]));
      indexes =
          indexes.union(
              step == 1
                  ? all
                  : IdSet.of(
                      all.stream().filter(index -> (index - all.first()) % step == 0).toArray()));
    }
    add(
        setting,
        "--cc",
        indexes + (rangesAndThrottle.length == 1 ? "" : "%" + setting.count(rangesAndThrottle[1])));
  }

  /** Takes a list such as {@code afterok:ID:ID,singleton}, as Slurm and PBS both write it. */
  void addDependencies(Directive.Setting setting, String list) {
    for (String dependency : list.split(",", -1)) {
      List<String> parts = List.of(dependency.split(":", -1));
      if (dependency.equals("singleton")) {
        add(setting, "--dependency", dependency);
      } else if (dependency.matches("after(any|ok|notok)?(:[^:?+]++)++")) {
        parts
            .subList(1, parts.size())
            .forEach(id -> add(setting, "--dependency", parts.get(0) + ":" + id));
      } else {
        throw setting.unsupported("the dependency " + FormatException.quote(dependency));
      }
    }
  }

  /** Takes {@code NAME} or {@code NAME=VALUE}, whose value is not expanded. */
  void addVariable(Directive.Setting setting, String variable) {
    add(setting, "--env", variable.replace("$", "$$"));
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Options of {@code daybook batch}, each with the line that it came from. */
  public List<Directive> options() {
    return options;
  }

  /** A line for each directive that is not used. */
  public List<String> notes() {
    return notes;
  }

  /** The program that runs the script, and any argument of its own. */
  public List<String> interpreter() {
    return interpreter;
  }
}
