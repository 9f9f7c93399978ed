package dev.daybook.bench.table;

import dev.daybook.bench.load.Server;
import java.io.IOException;

/** Who does the work. */
enum Column {
  ATTACHED("Attached"),
  STANDALONE("Standalone"),
  SIMPLE("sched-simple"),
  FLUXION("Fluxion"),
  SLURM("Slurm");

  final String heading;

  Column(String heading) {
    this.heading = heading;
  }

  Server.Kind kind() {
    return switch (this) {
      case ATTACHED -> Server.Kind.ATTACHED;
      case STANDALONE -> Server.Kind.STANDALONE;
      case SIMPLE -> Server.Kind.SCHED_SIMPLE;
      case FLUXION -> Server.Kind.FLUXION;
      case SLURM -> throw new IllegalStateException("Slurm does not speak Flux's protocol");
    };
  }

  boolean isInstalled() throws IOException {
    String test =
        switch (this) {
          case STANDALONE -> "true";
          case ATTACHED, SIMPLE -> "command -v flux";
          case FLUXION ->
              "test -e \"$(flux config builtin module_path)/sched-fluxion-qmanager.so\"";
          case SLURM -> "command -v slurmctld && command -v munged";
        };
    return new ProcessBuilder("sh", "-c", test).start().onExit().join().exitValue() == 0;
  }
}
