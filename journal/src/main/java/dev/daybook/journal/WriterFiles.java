package dev.daybook.journal;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the one writer of a state directory holds from its start to its end. */
record WriterFiles(StateDirectory dir, Disk disk, WriterLock lock, BlobWriter blobs)
    implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Journal.class);

  private static final Pattern NETWORK_FILE_SYSTEM =
      Pattern.compile(
          "nfs4?|cifs|smb3|lustre|gpfs|beegfs|ceph|panfs|wekafs|9p|afs|fuse\\.(sshfs|glusterfs|ceph.*)");

  /** Takes the lock, and changes nothing else. */
  static WriterLock lock(StateDirectory dir) throws IOException {
    if (Files.exists(dir.root()) && !Files.isDirectory(dir.root())) {
      throw new JournalException(
          dir.root() + " is not a directory; choose another state directory");
    }
    FileAccess.ROOT.createDirectory(dir.root());
    WriterLock lock = WriterLock.acquire(dir);
    warnOfNetworkFileSystem(dir);
    return lock;
  }

  /** Makes the directories, and clears away what a crash left half made. */
  static WriterFiles prepare(StateDirectory dir, Disk disk, WriterLock lock) throws IOException {
    FileAccess.GROUP.createDirectory(dir.journal());
    FileAccess.GROUP.createDirectory(dir.snapshots());
    Snapshot.removeDraft(dir);
    Segment.removeHidden(dir);
    return new WriterFiles(dir, disk, lock, new BlobWriter(dir, disk));
  }

  private static void warnOfNetworkFileSystem(StateDirectory dir) {
    try {
      String type = Files.getFileStore(dir.root()).type();
      if (NETWORK_FILE_SYSTEM.matcher(type).matches()) {
        LOG.warn(
            "{} is on a network file system ({}), where the journal is not safe; use a local disk",
            dir.root(),
            type);
      }
    } catch (IOException e) {
      // A chroot can hide the mount point, which is no reason to refuse a start.
      LOG.debug("Cannot tell the file system of {}", dir.root(), e);
    }
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      blobs.close();
    }
  }
}
