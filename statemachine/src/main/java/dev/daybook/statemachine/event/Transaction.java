package dev.daybook.statemachine.event;

import dev.daybook.statemachine.format.Timestamp;
import java.util.List;

/** The entries of one journal record: they share an instant, and survive a crash all or none. */
public record Transaction(Timestamp time, List<Entry> entries) {}
