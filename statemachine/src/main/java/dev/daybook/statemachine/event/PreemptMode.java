package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.FormatException;
import java.util.Arrays;
import java.util.Locale;

/** How a job gives way. The label is part of the stored format. */
public enum PreemptMode {
  SUSPEND,
  REQUEUE,
  CHECKPOINT,
  CANCEL;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  public static PreemptMode parse(String label) {
    return Arrays.stream(values())
        .filter(mode -> mode.name().equalsIgnoreCase(label))
        .findFirst()
        .orElseThrow(
            () ->
                new FormatException(
                    FormatException.quote(label)
                        + " is not off, suspend, requeue, checkpoint or cancel"));
  }
}
