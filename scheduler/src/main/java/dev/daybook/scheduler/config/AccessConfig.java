package dev.daybook.scheduler.config;

import dev.daybook.statemachine.format.Fields;
import dev.daybook.statemachine.format.Sizes;
import java.util.Set;

/**
 * Who may connect besides the owner, and what they may see.
 *
 * @param rootIsOwner whether root has the owner's role
 * @param guestBytes how much memory the jobs of one guest may take
 * @param outputQuotaBytes how much output of one user the spool keeps, or 0 for a tenth of its disk
 * @param privateMode whether a guest sees only their own jobs, and no totals
 * @param admins the guests whom private mode does not bind
 */
public record AccessConfig(
    boolean allowsGuests,
    boolean rootIsOwner,
    long guestBytes,
    long outputQuotaBytes,
    boolean privateMode,
    AccessList admins) {
  private static final long DEFAULT_GUEST_BYTES = 512L << 20;

  static AccessConfig parse(Fields access) {
    access.allowOnly(
        "allow-guest-user",
        "allow-root-owner",
        "guest-memory",
        "output-quota",
        "private-mode",
        "roles");
    long guestBytes = access.parse("guest-memory", Sizes::parseBytes, DEFAULT_GUEST_BYTES);
    if (guestBytes == 0) {
      throw access.expected("guest-memory", "a size above zero");
    }
    long outputQuotaBytes = access.parse("output-quota", Sizes::parseBytes, 0L);
    if (outputQuotaBytes == 0 && access.has("output-quota")) {
      throw access.expected("output-quota", "a size above zero");
    }
    Fields roles = access.optionalObject("roles");
    roles.allowOnly("admin");
    Fields admin = roles.optionalObject("admin");
    admin.allowOnly("users", "groups");
    return new AccessConfig(
        access.bool("allow-guest-user", false),
        access.bool("allow-root-owner", false),
        guestBytes,
        outputQuotaBytes,
        access.bool("private-mode", false),
        new AccessList(Set.copyOf(admin.texts("users")), Set.copyOf(admin.texts("groups"))));
  }
}
