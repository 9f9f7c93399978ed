package dev.daybook.bench.load;

/** The time since it was made. */
public record Stopwatch(long startNanos) {
  public Stopwatch() {
    this(System.nanoTime());
  }

  public double seconds() {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  public double millis() {
    return seconds() * 1000;
  }
}
