package dev.daybook.bench.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.bench.load.Server;
import dev.daybook.bench.load.Stopwatch;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Random;

/** Times the report and the web view, on a journal of 100,000 jobs on 10,000 nodes. */
final class WebPages {
  private static final int JOBS = 100_000;
  private static final int NODES = 10_000;

  private WebPages() {}

  static void run(Trial trial) throws IOException {
    Path scratch = Files.createTempDirectory("daybook-bench");
    try {
      String state = scratch.resolve("state").toString();
      String page = scratch.resolve("report.html").toString();
      Trial.time(trial.daybook("replay", "simulate", trace(scratch).toString(), "-o", state));
      trial.record(
          Measure.REPORT, Trial.cpuTime(trial.daybook("replay", "report", state, "-o", page)));
      trial.record(Measure.WEB, secondsToFirstAnswer(trial.daybook("web", state)));
    } finally {
      Server.delete(scratch);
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

  private static double secondsToFirstAnswer(ProcessBuilder command) throws IOException {
    Stopwatch watch = new Stopwatch();
    Process web = command.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader said = web.inputReader(UTF_8)) {
      String[] address = said.readLine().substring("ready: ".length()).split("\\?token=", 2);
      URLConnection request = URI.create(address[0] + "api/history").toURL().openConnection();
      request.setRequestProperty("Authorization", "Bearer " + address[1]);
      try (InputStream answer = request.getInputStream()) {
        answer.transferTo(OutputStream.nullOutputStream());
      }
      return watch.seconds();
    } finally {
      web.destroy();
    }
  }
}
