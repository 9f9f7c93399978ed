package dev.daybook.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.util.Random;

/** A run hook that answers at once, and refuses a given percentage of its calls at random. */
public final class RefusingHook {
  private RefusingHook() {}

  public static void main(String[] args) throws IOException {
    int percent = Integer.parseInt(args[0]);
    Random random = new Random(1);
    BufferedReader calls = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    PrintStream answers = new PrintStream(new BufferedOutputStream(System.out), false, UTF_8);
    for (String call = calls.readLine(); call != null; call = calls.readLine()) {
      ObjectNode answer = Json.object().set("id", Json.parse(call).get("id"));
      answers.println(
          Json.text(answer.put("accept", random.nextInt(100) >= percent).put("reason", "chance")));
      if (!calls.ready()) {
        answers.flush();
      }
    }
  }
}
