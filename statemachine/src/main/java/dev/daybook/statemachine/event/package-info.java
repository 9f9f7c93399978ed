/**
 * The vocabulary of the journal: everything that can happen to a job or to the cluster, as
 * immutable values, and their outside form in JSON (RFC 18).
 */
package dev.daybook.statemachine.event;
