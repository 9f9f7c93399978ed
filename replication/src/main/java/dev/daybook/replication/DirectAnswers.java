package dev.daybook.replication;

import dev.daybook.journal.JournalSource;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * Answers what other members ask of this one: its {@link MemberReport}, and what {@link CatchUp}
 * needs.
 */
record DirectAnswers(JournalSource source, Copier copier) {
  static final int REPORT = 1;
  static final int BLOBS = 2;
  static final int RECORDS = 3;
  static final int SNAPSHOT_FILES = 4;
  static final int SNAPSHOT_FILE = 5;

  void answer(DataInputStream in, DataOutputStream out) throws IOException {
    switch (in.readByte()) {
      case REPORT -> copier.report().writeTo(out);
      case BLOBS ->
          source.readBlobs(
              in.readLong(),
              in.readLong(),
              (address, bytes) -> {
                out.writeLong(address);
                Wire.writeBytes(out, bytes);
              });
      case RECORDS ->
          source.readRecords(
              in.readLong(),
              in.readLong(),
              (lineage, payload) -> {
                Wire.write(out, lineage);
                Wire.writeBytes(out, payload);
              });
      case SNAPSHOT_FILES -> {
        for (String name : source.snapshotFiles(in.readBoolean())) {
          out.writeUTF(name);
        }
      }
      case SNAPSHOT_FILE ->
          Wire.writeBytes(out, source.readSnapshotFile(in.readUTF(), in.readLong()));
      default -> throw new IOException("this Daybook does not know that question");
    }
  }
}
