package dev.daybook.backend.nodes;

/** The signals of a suspension, with Linux's numbers. */
enum Signal {
  KILL(9),
  CONT(18),
  STOP(19);

  final int number;

  Signal(int number) {
    this.number = number;
  }
}
