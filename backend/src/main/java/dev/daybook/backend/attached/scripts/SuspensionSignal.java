package dev.daybook.backend.attached.scripts;

/** The signals of a suspension, with Linux's numbers. */
enum SuspensionSignal {
  KILL(9),
  CONT(18),
  STOP(19);

  final int number;

  SuspensionSignal(int number) {
    this.number = number;
  }
}
