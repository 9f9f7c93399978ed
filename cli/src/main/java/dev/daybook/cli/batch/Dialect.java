package dev.daybook.cli.batch;

import java.util.Locale;
import java.util.regex.Pattern;

/** The systems whose directives are read. A script that has several kinds is read as the first. */
public enum Dialect {
  /** RFC 36: any punctuation may come before the word, so that it works in any language. */
  FLUX("(\\W*)(?:flux|FLUX):(.*)"),
  SLURM("(#)SBATCH(\\s.*)"),
  PBS("(#)PBS(\\s.*)");

  /** Its groups are what begins a comment, and the directive's text. */
  final Pattern line;

  Dialect(String line) {
    this.line = Pattern.compile(line);
  }

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
