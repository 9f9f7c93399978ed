/**
 * A durable, numbered log of opaque records, with owner-only blobs beside it.
 *
 * <p>{@link dev.daybook.journal.Journal} is the one writer, and only its {@code SegmentWriter}
 * touches Chronicle Queue. {@link dev.daybook.journal.JournalReader} and {@link
 * dev.daybook.journal.Blobs} read the files from any process. Nothing here knows what a job is.
 */
package dev.daybook.journal;
