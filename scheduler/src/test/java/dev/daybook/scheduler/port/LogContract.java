package dev.daybook.scheduler.port;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.daybook.statemachine.event.SecretsRef;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** What the engine and the simulation assume of a log. The fake and the real one both pass it. */
public abstract class LogContract {
  /** The log of the latest start. It is empty when a test begins. */
  protected abstract Log log();

  /** Waits until all that was appended is durable, and returns the number announced. */
  protected abstract long sync();

  /** Starts again after a power cut, which keeps the first few of the unsynced records. */
  protected abstract void crash(int unsyncedSurvivors) throws IOException;

  /** What a consumer may see. */
  protected abstract List<ByteBuffer> durableRecords() throws IOException;

  @Test
  void recordsAreNumberedFromOneAndVisibleOnlyOnceSynced() throws IOException {
    assertThat(log().room()).isEqualTo(Log.Room.PLENTY);
    assertThat(List.of(append("a"), append(""), append("a"))).containsExactly(1L, 2L, 3L);
    assertThat(durableTexts()).isEmpty();

    assertThat(sync()).isEqualTo(3);
    append("later");
    assertThat(durableTexts()).containsExactly("a", "", "a");
  }

  @Test
  void appendCopiesWhatRemainsOfTheBufferAndLeavesItAlone() throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap("[abc]".getBytes(UTF_8), 1, 3);

    log().append(buffer);
    assertThat(buffer.position()).isEqualTo(1);
    buffer.put((byte) 'x');
    sync();

    assertThat(durableTexts()).containsExactly("abc");
  }

  @Test
  void aRecordOfFourMebibytesComesBackWhole() throws IOException {
    byte[] large = new byte[4 << 20];
    new Random(1).nextBytes(large);

    log().append(ByteBuffer.wrap(large));
    sync();
    crash(0);

    assertThat(durableRecords()).containsExactly(ByteBuffer.wrap(large));
  }

  @Test
  void aCrashKeepsWhatWasSyncedAndGivesTheLostNumbersAgain() throws IOException {
    append("synced");
    sync();
    append("lost");

    crash(0);

    assertThat(append("next")).isEqualTo(2);
    sync();
    assertThat(durableTexts()).containsExactly("synced", "next");
  }

  @Test
  void unsyncedRecordsThatSurviveACrashAreDurableFromThenOn() throws IOException {
    append("survivor");
    append("lost one");
    append("lost two");

    crash(1);
    assertThat(durableTexts()).containsExactly("survivor");
    crash(0);

    assertThat(durableTexts()).containsExactly("survivor");
    assertThat(append("next")).isEqualTo(2);
  }

  @Test
  void secretsTakeNoNumberAndAnAddressIsNeverGivenToOtherContent() throws IOException {
    SecretsRef first = log().store("A=1".getBytes(UTF_8));
    SecretsRef second = log().store("A=2".getBytes(UTF_8));
    crash(0);
    SecretsRef third = log().store("A=3".getBytes(UTF_8));

    assertThat(List.of(first.address(), second.address(), third.address())).doesNotHaveDuplicates();
    assertThat(append("first")).isEqualTo(1);
  }

  private long append(String text) {
    return log().append(UTF_8.encode(text));
  }

  private List<String> durableTexts() throws IOException {
    return durableRecords().stream().map(record -> UTF_8.decode(record).toString()).toList();
  }
}
