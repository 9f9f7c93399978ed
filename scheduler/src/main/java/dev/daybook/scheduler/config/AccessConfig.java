package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Sizes;

/**
 * Who may connect besides the owner.
 *
 * @param rootIsOwner whether root has the owner's role
 * @param guestBytes how much memory the jobs of one guest may take
 */
public record AccessConfig(boolean allowsGuests, boolean rootIsOwner, long guestBytes) {
  private static final long DEFAULT_GUEST_BYTES = 512L << 20;

  static AccessConfig parse(Fields access) {
    access.allowOnly("allow-guest-user", "allow-root-owner", "guest-memory");
    long guestBytes = access.parse("guest-memory", Sizes::parseBytes, DEFAULT_GUEST_BYTES);
    if (guestBytes == 0) {
      throw access.expected("guest-memory", "a size above zero");
    }
    return new AccessConfig(
        access.bool("allow-guest-user", false), access.bool("allow-root-owner", false), guestBytes);
  }
}
