package dev.daybook.scheduler.match;

/** Whether a request could ever run. "Busy now" is not a way of never fitting. */
public sealed interface Fit {
  /** The request fits once enough of its nodes are up and free. */
  record Possible(Demand demand) implements Fit {}

  /** No amount of waiting helps. */
  record Never(String reason) implements Fit {}
}
