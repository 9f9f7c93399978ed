/**
 * What a user asks for: a jobspec (RFC 25), checked and split into the part that many jobs can
 * share and the parts that belong to one. Values are immutable, so any thread may use them.
 */
package dev.daybook.statemachine.jobspec;
