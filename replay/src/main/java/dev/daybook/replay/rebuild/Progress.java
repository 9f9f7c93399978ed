package dev.daybook.replay.rebuild;

/** Hears how far a pass over the journal has come, at each record. */
public interface Progress {
  /** The total is what was durable when the pass began, so it may be overtaken. */
  void reached(long seq, long totalSeq);
}
