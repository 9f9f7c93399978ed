/**
 * The compact binary form of events, as docs/events.md specifies it. It is a stored format: add to
 * it with new type codes, and never change what an existing code means.
 */
package dev.daybook.statemachine.codec;
