package dev.daybook.backend.rpc;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * The responses of a stream. They are pulled only as fast as the client reads, so a slow client
 * costs no memory. The connection's thread calls it.
 */
public interface ResponseStream {
  /**
   * The next response, or null if there is none for now; {@link Call#wake} says when to ask again.
   */
  @Nullable JsonNode poll() throws IOException;

  /** Asked after {@link #poll} gave null: whether there will never be more. */
  boolean isFinished();

  /** The stream has ended, for whatever reason. */
  default void close() {}

  /** A stream that stays open and never has a response. */
  static ResponseStream silent(Runnable onClose) {
    return new ResponseStream() {
      @Override
      public @Nullable JsonNode poll() {
        return null;
      }

      @Override
      public boolean isFinished() {
        return false;
      }

      @Override
      public void close() {
        onClose.run();
      }
    };
  }

  static ResponseStream of(Iterator<? extends JsonNode> responses, Runnable onClose) {
    return new ResponseStream() {
      @Override
      public void close() {
        onClose.run();
      }

      @Override
      public @Nullable JsonNode poll() {
        return responses.hasNext() ? responses.next() : null;
      }

      @Override
      public boolean isFinished() {
        return true;
      }
    };
  }
}
