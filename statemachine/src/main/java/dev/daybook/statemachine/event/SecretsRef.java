package dev.daybook.statemachine.event;

/** Where a job's environment and files are kept, apart from the journal that monitoring reads. */
public record SecretsRef(long address, int checksum) {}
