package dev.daybook.replication;

/**
 * One member, as the backend last found it.
 *
 * @param seq the last record in its state directory, or 0 if it has never answered
 */
public record MemberStatus(String name, boolean isReachable, long seq) {}
