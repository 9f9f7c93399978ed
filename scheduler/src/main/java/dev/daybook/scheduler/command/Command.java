package dev.daybook.scheduler.command;

/** One request to the engine. It runs on the engine's thread. */
@FunctionalInterface
public interface Command<R> {
  /**
   * Returns the reply, which the engine holds back until what it rests on is durable.
   *
   * @throws Rejection only before anything is posted
   */
  R execute(Context context);
}
