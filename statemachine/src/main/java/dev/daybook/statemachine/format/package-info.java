/**
 * Flux's formats, and the other text that users type: ids, sets, times, sizes, constraints and R.
 * Values are immutable and functions are pure, so any thread may use them. Every refusal is a
 * {@link dev.daybook.statemachine.format.FormatException}.
 */
package dev.daybook.statemachine.format;
