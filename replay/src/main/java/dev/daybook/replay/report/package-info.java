/** The incident report: one HTML page that holds its data, its style and its scripts. */
package dev.daybook.replay.report;
