package dev.daybook.backend.repair;

/** One piece of damage, in a sentence that says where it is. */
public record Damage(Part part, String description) {
  public enum Part {
    JOURNAL,
    SNAPSHOT,
    BLOB
  }
}
