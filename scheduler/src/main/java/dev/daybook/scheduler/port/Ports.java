package dev.daybook.scheduler.port;

/**
 * The world, as one engine sees it.
 *
 * @param owner the user id that the backend runs as
 */
public record Ports(Clock clock, Log log, JobExecutor executor, Plugins plugins, long owner) {}
