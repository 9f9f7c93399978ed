package dev.daybook.backend.rpc.jobquery;

import dev.daybook.backend.rpc.RpcException;
import dev.daybook.backend.rpc.service.Services;
import dev.daybook.protocol.Errno;
import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.JournalHistory;
import dev.daybook.replay.rebuild.Until;
import dev.daybook.scheduler.query.EngineView;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers from the journal for those who cannot read it. Each rebuilds past states, so they are
 * made one at a time, on a thread that nothing else waits for.
 */
final class JournalReplays {
  private static final Logger LOG = LoggerFactory.getLogger(JournalReplays.class);

  /** Two rebuilt states are alive at once. */
  private static final long BYTES_PER_JOB = 2048;

  /**
   * What a question is asked of.
   *
   * @param durable the engine answers once this record is durable; the journal's files may hold
   *     later ones that are not
   * @param warnings those about the journal so far
   */
  record Past(History history, Until durable, List<String> warnings) {}

  interface Question<R> {
    R answer(Past past) throws IOException;
  }

  private final Services services;

  /** Its queue is bounded by the requests that connections may have in flight. */
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("replay", true));

  JournalReplays(Services services) {
    this.services = services;
  }

  /** The question is made on the engine's thread, where it may be refused. */
  <R> CompletableFuture<R> ask(Function<EngineView, Question<R>> prepare) {
    return services
        .engine()
        .<Supplier<R>>ask(
            view -> {
              Question<R> question = prepare.apply(view);
              requireMemory(view.state().jobs().size());
              Until durable = Until.seq(view.lastSeq());
              return () -> answer(question, durable);
            })
        .thenApplyAsync(Supplier::get, thread);
  }

  private static void requireMemory(long jobs) {
    if (jobs * BYTES_PER_JOB > Runtime.getRuntime().maxMemory() / 2) {
      throw new RpcException(
          Errno.EAGAIN,
          "the backend has too little memory to replay "
              + jobs
              + " jobs; ask its owner to read the journal with daybook replay");
    }
  }

  private <R> R answer(Question<R> question, Until durable) {
    List<String> warnings = new ArrayList<>();
    try {
      return question.answer(
          new Past(
              new JournalHistory(services.dir(), warnings::add, (reached, total) -> {}),
              durable,
              warnings));
    } catch (IOException e) {
      throw new UncheckedIOException(e.getMessage(), e);
    } finally {
      warnings.forEach(LOG::warn);
    }
  }
}
