/** Folds the journal into state, for a restart and for a post-mortem alike. It only reads. */
package dev.daybook.replay.rebuild;
