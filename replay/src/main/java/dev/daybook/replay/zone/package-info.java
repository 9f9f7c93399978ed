/** The time zone in which typed times are read, and dates are shown. */
package dev.daybook.replay.zone;
