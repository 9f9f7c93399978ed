package dev.daybook.replay.source.input;

import dev.daybook.statemachine.format.Sizes;

/** Refuses an import that outgrows the heap, before Java spends minutes in collecting garbage. */
public final class MemoryBudget {
  public static final class ExceededException extends RuntimeException {
    private static final long serialVersionUID = 1;

    ExceededException(long heap) {
      super(
          "it does not fit in "
              + Sizes.format(heap)
              + " of memory; give Java more with -Xmx in DAYBOOK_JAVA_OPTS");
    }
  }

  private final long heap = Runtime.getRuntime().maxMemory();
  private long bytes;

  /** Takes an estimate of what is now kept besides, or less than zero for what has been let go. */
  public void charge(long more) {
    bytes += more;
    if (bytes > heap / 4 * 3) {
      throw new ExceededException(heap);
    }
  }
}
