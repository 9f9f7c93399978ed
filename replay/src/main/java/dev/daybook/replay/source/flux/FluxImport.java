package dev.daybook.replay.source.flux;

import dev.daybook.replay.rebuild.History;
import dev.daybook.replay.rebuild.Origin;
import dev.daybook.replay.rebuild.Progress;
import dev.daybook.replay.rebuild.RecordedHistory;
import dev.daybook.replay.source.input.SourceFile;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;

/** Reads files of Flux's into one history. */
public final class FluxImport {
  private final Recording recording;
  private final Progress progress;
  private boolean hasBegun;

  public FluxImport(Consumer<String> warnings, Progress progress) {
    this.recording = new Recording(warnings, progress);
    this.progress = progress;
  }

  /** Throws FormatException if the file is of no kind that holds history. */
  public void read(SourceFile file, byte[] head) throws IOException {
    recording.begin(file);
    if (TarArchiveInputStream.matches(head, head.length)) {
      new DumpReader(file.path(), recording).read(file.content());
    } else {
      new TextReader(file.path(), recording).read(file.content());
    }
    hasBegun = true;
  }

  public boolean hasBegun() {
    return hasBegun;
  }

  public History finish() {
    Origin origin =
        new Origin(
            Origin.Kind.FLUX,
            !recording.inventories.isEmpty(),
            recording.resourceLog.stream().anyMatch(line -> line.is("online")),
            List.of(),
            sourceId -> List.of());
    PackedRecords records = EventMerger.of(recording, progress);
    return new RecordedHistory(records, records.size(), records.end(), origin, progress);
  }
}
