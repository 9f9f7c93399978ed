import dev.daybook.replay.api.DaybookEvent;
import dev.daybook.replay.api.JournalConsumer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;

/**
 * Prints the exceptions that it has not printed before, and remembers where it stopped.
 *
 * <p>java -cp 'lib/*' examples/FailedJobs.java STATE CURSOR_FILE
 *
 * <p>A checkout has lib in cli/target.
 */
public class FailedJobs {
  public static void main(String[] args) throws Exception {
    Path state = Path.of(args[0]);
    Path place = Path.of(args[1]);
    try (JournalConsumer journal =
        Files.exists(place)
            ? JournalConsumer.open(state, Files.readString(place))
            : JournalConsumer.open(state)) {
      String cursor = null;
      Optional<DaybookEvent> next;
      while ((next = journal.poll(Duration.ZERO)).isPresent()) {
        DaybookEvent event = next.get();
        if (event.name().equals("exception")) {
          System.out.println(event.time() + " job " + event.jobId().getAsLong());
        }
        cursor = event.cursor();
      }
      if (cursor != null) {
        Files.writeString(place, cursor);
      }
    }
  }
}
