package dev.daybook.scheduler.port;

import dev.daybook.statemachine.event.SecretsRef;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * A durable, numbered sequence of records. Appending does not wait: whoever drives the engine tells
 * it, through {@code Engine.committed}, how far the log is durable.
 */
public interface Log {
  enum Room {
    PLENTY,
    /** The disk is full. What is left is kept for the ends of running jobs. */
    RESERVE,
    NONE
  }

  /** Unless this is {@code NONE}, the next append will not fail for lack of space. */
  Room room();

  /** Copies a record into the log and returns its number. */
  long append(ByteBuffer payload);

  /** Keeps a job's environment and files. They are durable no later than the next record. */
  SecretsRef store(byte[] secrets) throws IOException;
}
