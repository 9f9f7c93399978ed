/** A durable, numbered log of opaque records, on Chronicle Queue. */
package dev.daybook.journal;
