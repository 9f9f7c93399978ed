package dev.daybook.cli.print;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Aligned columns that fit the terminal. Only free text is ever cut, so an id or a number can
 * always be copied. A column with nothing in it is left out.
 */
public final class Table {
  private static final int GAP = 2;
  private static final int NARROWEST_TEXT = 8;
  private static final int READABLE_TEXT = 16;

  /** A cap on a column's width, so that one enormous cell does not pad every row to its size. */
  private static final int WIDEST_INNER_TEXT = 200;

  private enum Kind {
    WORD,
    NUMBER,
    TEXT,
    PROSE
  }

  private final List<String> headings = new ArrayList<>();
  private final List<Kind> kinds = new ArrayList<>();
  private final BitSet optional = new BitSet();

  /**
   * Each row's cells, parted by tabs, which none of them holds. A table may have a million rows.
   */
  private final List<String> rows = new ArrayList<>();

  /** Adds a column that is never cut. */
  public Table word(String heading) {
    return column(heading, Kind.WORD);
  }

  /** Adds a column that is aligned to the right. */
  public Table number(String heading) {
    return column(heading, Kind.NUMBER);
  }

  /** Adds a column that may be cut to fit. */
  public Table text(String heading) {
    return column(heading, Kind.TEXT);
  }

  /** Adds a last column, which goes on in further lines if it does not fit. */
  public Table prose(String heading) {
    return column(heading, Kind.PROSE);
  }

  /** Lets the column just added be left out, rather than cut the text past reading. */
  public Table optional() {
    optional.set(headings.size() - 1);
    return this;
  }

  private Table column(String heading, Kind kind) {
    headings.add(heading);
    kinds.add(kind);
    return this;
  }

  public void row(String... cells) {
    rows.add(Stream.of(cells).map(Text::printable).collect(Collectors.joining("\t")));
  }

  public void print(Terminal terminal) {
    int[] widths = naturalWidths();
    int columns = terminal.columns();
    leaveOutOptional(widths, columns);
    narrow(widths, columns);
    terminal.line(format(headings.toArray(new String[0]), widths));
    for (String row : rows) {
      printRow(row.split("\t", -1), widths, terminal);
    }
    terminal.sourceNote().ifPresent(terminal::line);
  }

  private void printRow(String[] row, int[] widths, Terminal terminal) {
    int last = row.length - 1;
    if (kinds.get(last) != Kind.PROSE) {
      terminal.line(format(row, widths));
      return;
    }
    String[] cells = row.clone();
    for (String part : Text.wrap(row[last], widths[last])) {
      cells[last] = part;
      terminal.line(format(cells, widths));
      Arrays.fill(cells, "");
    }
  }

  /** Zero for a column that is left out. */
  private int[] naturalWidths() {
    int[] widths = new int[headings.size()];
    for (String row : rows) {
      String[] cells = row.split("\t", -1);
      Arrays.setAll(widths, column -> Math.max(widths[column], Text.width(cells[column])));
    }
    for (int column = 0; column < widths.length; column++) {
      int width = widths[column];
      if (kinds.get(column) == Kind.TEXT && column < widths.length - 1) {
        width = Math.min(width, WIDEST_INNER_TEXT);
      }
      if (width > 0 || rows.isEmpty()) {
        widths[column] = Math.max(width, headings.get(column).length());
      }
    }
    return widths;
  }

  private void leaveOutOptional(int[] widths, int columns) {
    for (int column = 0; column < widths.length; column++) {
      if (optional.get(column) && total(widths, READABLE_TEXT) > columns) {
        widths[column] = 0;
      }
    }
  }

  /** The table's width, were no text wider than given. */
  private int total(int[] widths, int widestText) {
    int total = -GAP;
    for (int column = 0; column < widths.length; column++) {
      if (widths[column] > 0) {
        total += GAP + (isText(column) ? Math.min(widths[column], widestText) : widths[column]);
      }
    }
    return total;
  }

  private boolean isText(int column) {
    return kinds.get(column) == Kind.TEXT || kinds.get(column) == Kind.PROSE;
  }

  /** Takes from the widest text until the table fits or nothing more can give. */
  private void narrow(int[] widths, int columns) {
    for (int total = total(widths, Integer.MAX_VALUE); total > columns; total--) {
      int widest = -1;
      for (int column = 0; column < widths.length; column++) {
        boolean canGive = isText(column) && widths[column] > NARROWEST_TEXT;
        if (canGive && (widest < 0 || widths[column] > widths[widest])) {
          widest = column;
        }
      }
      if (widest < 0) {
        return;
      }
      widths[widest]--;
    }
  }

  private String format(String[] row, int[] widths) {
    StringBuilder line = new StringBuilder();
    int blanks = 0; // written only when something follows them
    for (int column = 0; column < row.length; column++) {
      if (widths[column] > 0) {
        String cell = Text.shorten(row[column], widths[column]);
        int padding = widths[column] - Text.width(cell);
        int before = kinds.get(column) == Kind.NUMBER ? padding : 0;
        line.append(" ".repeat(blanks + before)).append(cell);
        blanks = padding - before + GAP;
      }
    }
    return line.toString().stripTrailing();
  }
}
