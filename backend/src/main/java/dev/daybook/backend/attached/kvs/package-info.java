/**
 * Keeps Flux's key-value store in step with the journal, for the job-info and job shells of an
 * instance that the daemon is attached to. The journal is the authority.
 */
package dev.daybook.backend.attached.kvs;
