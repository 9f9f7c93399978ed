package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Fsd;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.format.Sizes;
import java.time.Duration;

/**
 * When snapshots are taken, and how much history is kept.
 *
 * @param snapshotBytes a snapshot is due after this much has been appended since the last
 * @param snapshotAge or after this long, if anything has been; zero for never
 * @param retentionAge zero for no limit
 * @param retentionBytes zero for no limit
 */
public record JournalConfig(
    long snapshotBytes, Duration snapshotAge, Duration retentionAge, long retentionBytes) {
  private static final long DEFAULT_SNAPSHOT_BYTES = 64L << 20;

  /** That of a whole configuration, as it is journaled. */
  public static JournalConfig of(String configuration) {
    return parse(Fields.of(Json.parse(configuration), "").optionalObject("journal"));
  }

  static JournalConfig parse(Fields journal) {
    journal.allowOnly("snapshot-size", "snapshot-age", "retention-age", "retention-size");
    long snapshotBytes = journal.parse("snapshot-size", Sizes::parseBytes, DEFAULT_SNAPSHOT_BYTES);
    if (snapshotBytes == 0) {
      throw journal.expected("snapshot-size", "a size above zero");
    }
    return new JournalConfig(
        snapshotBytes,
        journal.parse("snapshot-age", Fsd::parse, Duration.ofDays(1)),
        journal.parse("retention-age", Fsd::parse, Duration.ZERO),
        journal.parse("retention-size", Sizes::parseBytes, 0L));
  }
}
