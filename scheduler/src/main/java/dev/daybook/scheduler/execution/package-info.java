/**
 * A job's life from {@code alloc} to {@code clean}: starting it, ending it, and freeing its nodes.
 */
package dev.daybook.scheduler.execution;
