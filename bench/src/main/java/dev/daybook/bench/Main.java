package dev.daybook.bench;

import java.io.IOException;
import java.nio.file.Path;

/** {@code bench/run NAME}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path launcher = Path.of(args[0]);
    switch (args.length == 2 ? args[1] : "") {
      case "dispatch" -> DispatchBench.run(launcher);
      case "scale" -> ScaleBench.run(launcher);
      default -> {
        System.err.println("usage: bench/run dispatch|scale");
        System.exit(2);
      }
    }
  }
}
