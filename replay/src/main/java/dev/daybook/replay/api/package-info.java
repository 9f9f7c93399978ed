/** The Java API for consumers of the journal. It is the only public surface of this module. */
package dev.daybook.replay.api;
