/** Reads the accounting logs of OpenPBS and Torque. */
@NullMarked
package dev.daybook.replay.source.pbs;

import org.jspecify.annotations.NullMarked;
