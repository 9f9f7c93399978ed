/** Why a job waited and why it failed, worked out from replayed state alone. */
package dev.daybook.replay.why;
