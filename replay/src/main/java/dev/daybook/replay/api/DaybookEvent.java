package dev.daybook.replay.api;

import java.nio.file.Path;
import java.time.Instant;
import java.util.OptionalLong;

/**
 * One durable event.
 *
 * @param cursor opaque; {@link JournalConsumer#open(Path, String)} resumes after it
 * @param jobId empty for an event that is not a job's
 * @param json the whole event, as {@code daybook tail} prints it
 */
public record DaybookEvent(
    String cursor, Instant time, String name, OptionalLong jobId, String json) {}
