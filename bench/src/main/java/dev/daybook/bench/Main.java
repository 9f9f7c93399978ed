package dev.daybook.bench;

import dev.daybook.bench.micro.Micro;
import dev.daybook.bench.table.ComparisonTable;
import dev.daybook.bench.table.Growth;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** {@code bench/run NAME}. The first argument is the checkout. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    Path checkout = Path.of(args[0]);
    List<String> words = List.of(args).subList(Math.min(2, args.length), args.length);
    try {
      switch (args.length > 1 ? args[1] : "") {
        case "table" -> ComparisonTable.run(checkout, words);
        case "growth" -> Growth.run(checkout);
        case "soak" -> Soak.run(checkout);
        case "micro" -> System.out.print(Micro.table());
        case "dispatch" -> DispatchBench.run(checkout);
        case "stalls" -> StallBench.run(checkout);
        default ->
            throw new IllegalArgumentException(
                "usage: bench/run table|growth|soak|micro|dispatch|stalls");
      }
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
    }
  }
}
