package dev.daybook.replication;

import dev.daybook.journal.JournalExtent;
import dev.daybook.journal.Lineage;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/** The bytes that members exchange, and that Ratis keeps. Each message begins with its format. */
final class Wire {
  private static final int FORMAT = 1;

  private Wire() {}

  interface Writing {
    void writeTo(DataOutputStream out) throws IOException;
  }

  interface Reading<T> {
    T readFrom(DataInputStream in) throws IOException;
  }

  static ByteString encode(Writing content) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    DataOutputStream out = new DataOutputStream(bytes);
    out.writeByte(FORMAT);
    content.writeTo(out);
    return bytes.toByteString();
  }

  static DataInputStream open(ByteString message) throws IOException {
    DataInputStream in = new DataInputStream(message.newInput());
    int format = in.readUnsignedByte();
    if (format != FORMAT) {
      throw new IOException(
          "a member has written format %s, but this Daybook reads only format %s; use a newer Daybook"
              .formatted(format, FORMAT));
    }
    return in;
  }

  /** Takes a buffer on the heap, and leaves its position alone. */
  static void writeBytes(DataOutputStream out, ByteBuffer bytes) throws IOException {
    out.writeInt(bytes.remaining());
    out.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
  }

  static ByteBuffer readBytes(DataInputStream in) throws IOException {
    return ByteBuffer.wrap(in.readNBytes(in.readInt()));
  }

  static <T> List<T> readList(DataInputStream in, Reading<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      items.add(item.readFrom(in));
    }
    return items;
  }

  static void write(DataOutputStream out, Lineage lineage) throws IOException {
    out.writeLong(lineage.epoch());
    out.writeLong(lineage.historyId());
  }

  static Lineage readLineage(DataInputStream in) throws IOException {
    return new Lineage(in.readLong(), in.readLong());
  }

  static void write(DataOutputStream out, JournalExtent extent) throws IOException {
    out.writeLong(extent.lastSeq());
    out.writeLong(extent.blobEnd());
  }

  static JournalExtent readExtent(DataInputStream in) throws IOException {
    return new JournalExtent(in.readLong(), in.readLong());
  }
}
