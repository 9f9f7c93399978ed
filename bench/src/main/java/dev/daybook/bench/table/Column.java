package dev.daybook.bench.table;

import dev.daybook.bench.load.Server;

/** Who does the work, and how much of it. */
enum Column {
  DAYBOOK("Daybook", Server.Kind.DAYBOOK),
  TENTH("At a tenth", Server.Kind.DAYBOOK),
  FLUX("Flux", Server.Kind.FLUX),
  ATTACHED("Attached", Server.Kind.ATTACHED);

  final String heading;
  final Server.Kind kind;

  Column(String heading, Server.Kind kind) {
    this.heading = heading;
    this.kind = kind;
  }
}
