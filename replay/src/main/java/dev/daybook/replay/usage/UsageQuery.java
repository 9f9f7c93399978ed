package dev.daybook.replay.usage;

import dev.daybook.statemachine.format.Timestamp;
import java.time.zone.ZoneRules;
import java.util.List;

/**
 * A question about usage.
 *
 * @param since EPOCH for the beginning
 * @param until NEVER for the end
 * @param zone the one whose days and months are meant
 */
public record UsageQuery(List<UsageKey> keys, Timestamp since, Timestamp until, ZoneRules zone) {}
