/**
 * Flux's journal streams, {@code job-manager.events-journal} and {@code resource.journal}. Each is
 * a backlog from a cut of the state, then the journal's files, so a slow reader holds up nobody.
 */
package dev.daybook.backend.rpc.feed;
