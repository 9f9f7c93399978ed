package dev.daybook.journal;

/**
 * Where a blob is, and the checksum that it must have. An address is never 0 and never used twice,
 * and a later file holds higher addresses.
 */
public record BlobRef(long address, int checksum) {
  static BlobRef at(long fileNumber, long offset, int checksum) {
    return new BlobRef(fileNumber << Integer.SIZE | offset, checksum);
  }

  long fileNumber() {
    return address >>> Integer.SIZE;
  }

  long offset() {
    return address & 0xffff_ffffL;
  }
}
