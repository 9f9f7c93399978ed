package dev.daybook.backend.upkeep;

/** A run of records that cannot be used, and a sentence that says where and why. */
public record Loss(long firstSeq, long lastSeq, String cause) {}
