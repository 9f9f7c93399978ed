/** Opening the files that users bring. */
package dev.daybook.replay.source.input;
