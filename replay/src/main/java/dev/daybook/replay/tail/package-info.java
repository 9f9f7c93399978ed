/** The journal as a stream of events with cursors, read from its files by any process. */
package dev.daybook.replay.tail;
