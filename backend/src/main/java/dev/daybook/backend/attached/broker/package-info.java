/**
 * The connection to a Flux broker, and the relay that keeps it open while the daemon is down. It
 * carries messages, and knows nothing of jobs.
 */
package dev.daybook.backend.attached.broker;
