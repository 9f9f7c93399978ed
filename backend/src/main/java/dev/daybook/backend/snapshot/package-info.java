/** Taking snapshots while the daemon runs, and removing the history that they make needless. */
package dev.daybook.backend.snapshot;
