package dev.daybook.scheduler.command;

/** Flux is shutting down, and has no time to wait for a site's epilog. It lasts until a restart. */
public record SkipEpilogs() implements Command<Boolean> {
  @Override
  public Boolean execute(CommandContext context) {
    context.scripts().skipEpilogs();
    return true;
  }
}
