/**
 * A running daemon's use of its state directory: the log, stored secrets, snapshots and retention.
 */
package dev.daybook.backend.store;
