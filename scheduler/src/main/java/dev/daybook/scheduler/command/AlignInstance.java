package dev.daybook.scheduler.command;

import dev.daybook.statemachine.event.ClusterEvent;
import dev.daybook.statemachine.event.ClusterEventType;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.Timestamp;
import dev.daybook.statemachine.resource.ResourceGraph;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Brings the nodes' properties and the instance's expiration into line with Flux's. It posts only
 * the differences, and replies whether there were any.
 *
 * @param properties every property, with the ranks that have it
 * @param expiration by the wall clock, or {@link Timestamp#NEVER}
 */
public record AlignInstance(Map<String, IdSet> properties, Timestamp expiration)
    implements Command<Boolean> {

  @Override
  public Boolean execute(CommandContext context) {
    ResourceGraph graph = context.state().resources();
    List<ClusterEvent> events = new ArrayList<>();
    SortedSet<String> names = new TreeSet<>(graph.properties());
    names.addAll(properties.keySet());
    for (String name : names) {
      IdSet had = graph.withProperty(name);
      IdSet has = properties.getOrDefault(name, IdSet.EMPTY).intersect(graph.all());
      events.addAll(change(graph, ClusterEventType.PROPERTY_ADD, name, has.minus(had)));
      events.addAll(change(graph, ClusterEventType.PROPERTY_REMOVE, name, had.minus(has)));
    }
    if (!expiration.equals(context.state().expiration())) {
      events.add(new ClusterEvent.ResourceUpdate(expiration));
    }
    for (ClusterEvent event : events) {
      context.ledger().endRecordIfFull();
      context.ledger().post(event);
    }
    return !events.isEmpty();
  }

  private static List<ClusterEvent> change(
      ResourceGraph graph, ClusterEventType type, String name, IdSet ranks) {
    return ranks.isEmpty()
        ? List.of()
        : List.of(new ClusterEvent.PropertyChange(type, name, ranks, graph.nodelist(ranks)));
  }
}
