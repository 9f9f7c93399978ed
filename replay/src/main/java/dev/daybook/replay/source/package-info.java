/** What a user may name as a source of history, told apart by content. */
package dev.daybook.replay.source;
