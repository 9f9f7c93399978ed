package dev.daybook.backend.plugin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.JobId;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.junit.jupiter.api.Test;

public class JavaServiceTest extends PluginFixture {
  private static final BlockingQueue<LongConsumer> PRIORITIES = new LinkedBlockingQueue<>();
  private static final BlockingQueue<Runnable> ACCEPTANCES = new LinkedBlockingQueue<>();

  public static final class Fickle implements PriorityPlugin {
    @Override
    public void prioritize(String job, LongConsumer priority) {
      priority.accept(Json.parse(job).required("urgency").asLong() + 100);
      PRIORITIES.add(priority);
    }
  }

  /** Leaves the first call to the test. It answers the others as late, and then refuses them. */
  public static final class Late implements RunHook {
    @Override
    public void decide(String job, Runnable accept, Consumer<String> refuse) {
      if (ACCEPTANCES.isEmpty()) {
        ACCEPTANCES.add(accept);
      } else {
        ACCEPTANCES.element().run();
        refuse.accept("not today");
      }
    }
  }

  public static final class Throwing implements RunHook {
    @Override
    public void decide(String job, Runnable accept, Consumer<String> refuse) throws IOException {
      throw new IOException("no database");
    }
  }

  private static String service(Class<?> type) {
    return "service = '" + type.getName() + "'\n";
  }

  @Test
  void aPriorityMayChangeLater() throws Exception {
    start("[priority]\ntype = 'command'\n" + service(Fickle.class));
    client().call("job-manager.queue-start", Json.object().put("start", false).put("all", true));
    JobId job = submit(60);
    assertThat(awaitPriority(job)).isEqualTo(116);

    PRIORITIES.take().accept(7);

    ObjectNode request = Json.object().put("id", job.value());
    request.putArray("attrs").add("priority");
    eventually(() -> client().call("job-list.list-id", request).at("/job/priority").asInt() == 7);
  }

  @Test
  void aLateAcceptanceIsNotTakenForALaterCall() throws IOException {
    start("[dispatch]\ntimeout = '300ms'\nmax-backoff = '50ms'\n" + service(Late.class));
    JobId job = submit(60);

    assertThat(awaitRefusal(job)).contains("did not answer");
    eventually(() -> events(job, "dispatch-reject").toString().contains("not today"));
    assertThat(events(job, "alloc")).isEmpty();
  }

  @Test
  void anExceptionIsARefusal() throws IOException {
    start("[dispatch]\n" + service(Throwing.class));

    assertThat(awaitRefusal(submit(60)))
        .isEqualTo("the run hook threw java.io.IOException: no database");
  }

  @Test
  void anUnknownServiceIsAProblem() throws IOException {
    start("[dispatch]\nservice = 'org.example.Budget'");

    awaitProblem("no jar in $DAYBOOK_PLUGIN_PATH provides org.example.Budget");
  }
}
