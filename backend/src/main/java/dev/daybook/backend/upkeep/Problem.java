package dev.daybook.backend.upkeep;

/** One piece of damage, in a sentence that says where it is. */
public record Problem(Part part, String description) {
  public enum Part {
    JOURNAL,
    SNAPSHOT,
    BLOB
  }
}
