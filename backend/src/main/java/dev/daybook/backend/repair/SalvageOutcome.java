package dev.daybook.backend.repair;

/** What a salvage did about a job that the damage touched. The gravest comes first. */
public enum SalvageOutcome {
  LOST("its submission is lost"),
  ENDED("ended with an exception, as its start, end or environment is lost"),
  HELD("held, as it may have run or been canceled, or what it depends on is lost"),
  UNCERTAIN("was running, and its end or its environment may be lost"),
  INCOMPLETE("kept, with events missing from its eventlog");

  private final String description;

  SalvageOutcome(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }
}
