package dev.daybook.replication;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;

/**
 * What the other members must know of the backend, and cannot read in its records.
 *
 * @param mode how it runs jobs, in its own words; empty until one has written
 * @param sharingBoundary no later record refers to a blob before this address that is unused now
 */
public record BackendNotes(String mode, long sharingBoundary) {
  static final BackendNotes NONE = new BackendNotes("", 0);

  void writeTo(DataOutputStream out) throws IOException {
    out.writeUTF(mode);
    out.writeLong(sharingBoundary);
  }

  static BackendNotes readFrom(DataInputStream in) throws IOException {
    return new BackendNotes(in.readUTF(), in.readLong());
  }
}
