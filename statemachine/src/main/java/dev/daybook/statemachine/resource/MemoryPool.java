package dev.daybook.statemachine.resource;

/** A node's memory. */
final class MemoryPool implements Vertex {
  private final long totalBytes;
  private long usedBytes;

  MemoryPool(long totalBytes) {
    this.totalBytes = totalBytes;
  }

  /** Never negative, although a new configuration may give a node less than its jobs hold. */
  long freeBytes() {
    return Math.max(0, totalBytes - usedBytes);
  }

  void take(long bytes) {
    usedBytes += bytes;
  }

  void giveBack(long bytes) {
    usedBytes -= bytes;
  }
}
