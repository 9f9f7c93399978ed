package dev.daybook.scheduler.command;

import dev.daybook.scheduler.config.QueueConfig;
import dev.daybook.statemachine.jobspec.Jobspec;
import java.util.Objects;

/** Refuses a jobspec that its queue's nodes could never run. Replies with the queue's name. */
public record CheckFit(Jobspec jobspec) implements Command<String> {
  @Override
  public String execute(Context context) {
    Admission admission = context.admission();
    QueueConfig queue =
        admission.queueNamed(
            Objects.requireNonNullElse(jobspec.queue(), context.config().defaultQueue()));
    admission.requireFit(jobspec, queue);
    return queue.name();
  }
}
