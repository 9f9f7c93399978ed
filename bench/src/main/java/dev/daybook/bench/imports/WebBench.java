package dev.daybook.bench.imports;

import dev.daybook.bench.load.Stopwatch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;

/** Times the report and the web view, on a journal of 100,000 jobs on 10,000 nodes. */
public final class WebBench {
  private static final int JOBS = 100_000;
  private static final int NODES = 10_000;
  private static final double TICKS_PER_SECOND = 100;

  private WebBench() {}

  public static void run(Path checkout) throws IOException, InterruptedException {
    Path scratch = Files.createTempDirectory("daybook-bench");
    try {
      String daybook = checkout.resolve("bin/daybook").toString();
      String state = scratch.resolve("state").toString();
      Path page = scratch.resolve("report.html");
      finish(daybook, "replay", "simulate", trace(scratch).toString(), "-o", state);
      double before = childrensCpuSeconds();
      finish(daybook, "replay", "report", state, "-o", page.toString());
      System.out.printf(
          Locale.ROOT,
          "replay report: %.1f s of CPU, %.1f MB%n",
          childrensCpuSeconds() - before,
          Files.size(page) / 1e6);
      timeFirstAnswer(daybook, state);
    } finally {
      finish("rm", "-r", scratch.toString());
    }
  }

  /** Jobs of 1 to 64 nodes arrive in bursts, and ask for 95% of the machine. */
  private static Path trace(Path directory) throws IOException {
    Path file = directory.resolve("trace.swf");
    Random random = new Random(1);
    try (PrintWriter out = new PrintWriter(Files.newBufferedWriter(file))) {
      out.println("; MaxProcs: " + NODES);
      for (int job = 1; job <= JOBS; job++) {
        int nodes = 1 << random.nextInt(7);
        int seconds = 60 + random.nextInt(7080);
        out.printf(
            Locale.ROOT,
            "%d %d 0 %d %d -1 -1 %d %d -1 1 %d 1 -1 -1 -1 -1 -1%n",
            job,
            job / 500 * 3438,
            seconds,
            nodes,
            nodes,
            2 * seconds,
            1 + random.nextInt(50));
      }
    }
    return file;
  }

  private static void timeFirstAnswer(String daybook, String state)
      throws IOException, InterruptedException {
    HttpClient client = HttpClient.newHttpClient();
    Stopwatch watch = new Stopwatch();
    Process web =
        new ProcessBuilder(daybook, "web", state)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    try (BufferedReader said = web.inputReader()) {
      String[] address = said.readLine().substring("ready: ".length()).split("\\?token=", 2);
      double ready = watch.seconds();
      HttpRequest request =
          HttpRequest.newBuilder(URI.create(address[0] + "api/history"))
              .header("Authorization", "Bearer " + address[1])
              .build();
      int status = client.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
      System.out.printf(
          Locale.ROOT,
          "web: ready after %.1f s, and its first answer (%d) %.1f s later%n",
          ready,
          status,
          watch.seconds() - ready);
    } finally {
      web.destroy();
    }
  }

  private static void finish(String... command) throws IOException, InterruptedException {
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed");
    }
  }

  /** Those that have been waited for, as proc(5) gives it. */
  private static double childrensCpuSeconds() throws IOException {
    String[] fields = Files.readAllLines(Path.of("/proc/self/stat")).get(0).split(" ", -1);
    return (Long.parseLong(fields[15]) + Long.parseLong(fields[16])) / TICKS_PER_SECOND;
  }
}
