package dev.daybook.scheduler.port;

/**
 * The world, as one engine sees it.
 *
 * @param owner the user id that the backend runs as
 * @param heapBytes the memory that the process may use, which bounds how many jobs are taken
 */
public record Ports(
    Clock clock,
    Log log,
    JobExecutor executor,
    ScriptRunner scripts,
    PrioritySource priorities,
    RunHookPort hook,
    UserDirectory users,
    long owner,
    long heapBytes) {}
