/**
 * Whether a job may start, and if not, why. The pass acts on these answers and {@code why} prints
 * them, so they follow from events alone and post none.
 */
@NullMarked
package dev.daybook.scheduler.rules;

import org.jspecify.annotations.NullMarked;
