package dev.daybook.backend.repair;

/** A run of records that cannot be used, and a sentence that says where and why. */
public record LostRecords(long firstSeq, long lastSeq, String cause) {}
