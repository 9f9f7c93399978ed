/**
 * Commands on jobs that exist: listing, following and changing them. The filter and the printers
 * work on JSON alone, so they serve a live backend and a replay alike.
 */
package dev.daybook.cli.job;
