/** Questions to the engine. A query can read everything, and change nothing. */
package dev.daybook.scheduler.query;
