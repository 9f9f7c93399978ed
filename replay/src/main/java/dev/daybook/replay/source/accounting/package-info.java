/** Reads the database of flux-accounting. */
@NullMarked
package dev.daybook.replay.source.accounting;

import org.jspecify.annotations.NullMarked;
