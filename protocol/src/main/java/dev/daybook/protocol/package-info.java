/**
 * Flux's wire protocol (RFC 3): messages, their frames, and a blocking client. The daemon and the
 * command both use it, so it depends on nothing that is slow to load.
 */
package dev.daybook.protocol;
