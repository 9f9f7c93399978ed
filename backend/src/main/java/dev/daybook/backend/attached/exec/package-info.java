/** Runs jobs through the job-exec of an instance that the daemon is attached to (RFC 32). */
package dev.daybook.backend.attached.exec;
