/**
 * Runs jobs' tasks on this host, under supervisors that outlive the daemon.
 *
 * <p>All that it knows is in the spool directory and in {@code /proc}, so a restart is no special
 * case. It knows nothing of the scheduler or the journal.
 */
package dev.daybook.backend.standalone.process;
