/**
 * From choosing a job's resources to {@code alloc}: the run hook, and the wait for victims. The
 * scheduler waits for neither; the resources are held while it goes on.
 */
package dev.daybook.scheduler.dispatch;
