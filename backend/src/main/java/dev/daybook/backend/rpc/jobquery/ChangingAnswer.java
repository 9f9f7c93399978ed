package dev.daybook.backend.rpc.jobquery;

import com.fasterxml.jackson.databind.JsonNode;
import dev.daybook.backend.rpc.Call;
import dev.daybook.backend.rpc.ResponseStream;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A stream that gives an answer now, and again whenever it has changed, looking once a second. */
final class ChangingAnswer implements ResponseStream {
  private static final Duration PERIOD = Duration.ofSeconds(1);

  private final Call call;
  private final Supplier<CompletableFuture<JsonNode>> question;
  private final Runnable onClose;
  private @Nullable JsonNode latest;
  private @Nullable JsonNode unsent;

  private ChangingAnswer(
      Call call, Supplier<CompletableFuture<JsonNode>> question, Runnable onClose) {
    this.onClose = onClose;
    this.call = call;
    this.question = question;
  }

  static void stream(Call call, Supplier<CompletableFuture<JsonNode>> question, Runnable onClose) {
    var answers = new ChangingAnswer(call, question, onClose);
    call.stream(answers);
    answers.ask();
  }

  private void ask() {
    call.when(
        question.get(),
        answer -> {
          if (!answer.equals(latest)) {
            latest = answer;
            unsent = answer;
            call.wake();
          }
          call.after(PERIOD, this::ask);
        });
  }

  @Override
  public @Nullable JsonNode poll() {
    JsonNode next = unsent;
    unsent = null;
    return next;
  }

  @Override
  public boolean isFinished() {
    return false;
  }

  @Override
  public void close() {
    onClose.run();
  }
}
