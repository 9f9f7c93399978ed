package dev.daybook.journal;

import java.security.SecureRandom;

/**
 * What marks the records of one run of one backend, in every copy of them.
 *
 * @param historyId random, so that it tells this run from another that went on from the same record
 */
public record Lineage(long epoch, long historyId) {
  public static Lineage fresh(long epoch) {
    return new Lineage(epoch, new SecureRandom().nextLong());
  }
}
