package dev.daybook.scheduler.query;

/**
 * A question to the engine. It runs on the engine's thread, so it must be brief. The answer waits
 * until all that it could have seen is durable. If it throws, only its caller is told.
 */
@FunctionalInterface
public interface Query<R> {
  R answer(EngineView view);
}
