package dev.daybook.replay.usage;

/** Takes what a history has to account for. */
interface UsageSink {
  void job(Charge charge);

  /**
   * Takes how many cores were in each {@link CoreUse} throughout a stretch. The array is valid only
   * during the call.
   */
  void machine(Charge.Stretch stretch, long[] cores);
}
