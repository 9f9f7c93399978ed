package dev.daybook.statemachine.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Resources and the time for which they are held: Flux's R (RFC 20).
 *
 * @param shares what is held of each node, in rank order
 * @param slots how many task slots these make, or 0 if that is not known
 * @param properties the ranks that have each property, in name order
 * @param start {@link Timestamp#EPOCH} if unset
 * @param expiration {@link Timestamp#NEVER} if unset
 */
public record ResourceSet(
    List<Share> shares,
    int slots,
    Map<String, IdSet> properties,
    Timestamp start,
    Timestamp expiration) {

  /** The part of one node that is held. */
  public record Share(int rank, String host, IdSet cores, IdSet gpus, long memoryBytes) {}

  public ResourceSet {
    shares = List.copyOf(shares);
    properties =
        properties.isEmpty() ? Map.of() : Collections.unmodifiableMap(new TreeMap<>(properties));
    for (int i = 1; i < shares.size(); i++) {
      if (shares.get(i).rank() <= shares.get(i - 1).rank()) {
        throw new IllegalArgumentException("rank " + shares.get(i).rank() + " is out of order");
      }
    }
  }

  public static ResourceSet fromJson(JsonNode json) {
    return ResourceSetJson.read(Fields.of(json, "R"));
  }

  public ObjectNode toJson() {
    return ResourceSetJson.write(this);
  }

  /**
   * The R for Flux to run a job with. It lacks the memory: an instance that the job starts reads
   * its {@code scheduling} key, and Fluxion exits on one by another writer.
   */
  public ObjectNode toFluxJson() {
    return toJson().without("scheduling");
  }

  public IdSet ranks() {
    IdSet.Builder ranks = new IdSet.Builder();
    for (Share share : shares) {
      ranks.add(share.rank(), share.rank());
    }
    return ranks.build();
  }

  /** The hosts as Flux names them: one that has several of the ranks is there several times. */
  public String nodelist() {
    return Hostlist.compress(shares.stream().map(share -> NodeNames.hostOf(share.host())).toList());
  }

  public int coreCount() {
    int count = 0;
    for (Share share : shares) {
      count += share.cores().size();
    }
    return count;
  }

  public int gpuCount() {
    return shares.stream().mapToInt(share -> share.gpus().size()).sum();
  }

  /** The part that lies on some ranks, without its properties. */
  public ResourceSet on(IdSet ranks) {
    return withShares(shares.stream().filter(share -> ranks.contains(share.rank())).toList());
  }

  /** A part of it, without its properties. */
  public ResourceSet withShares(List<Share> part) {
    return new ResourceSet(part, 0, Map.of(), start, expiration);
  }

  public ResourceSet withExpiration(Timestamp newExpiration) {
    return new ResourceSet(shares, slots, properties, start, newExpiration);
  }

  /** These resources with their start and expiration moved. A start that is not set stays so. */
  public ResourceSet shifted(Duration offset) {
    return offset.isZero()
        ? this
        : new ResourceSet(
            shares,
            slots,
            properties,
            start.equals(Timestamp.EPOCH) ? start : start.plus(offset),
            expiration.plus(offset));
  }

  /** Flux's short form, such as {@code rank[0-1]/core[0-3] rank2/core0,gpu[0-1]}. */
  public String summary() {
    List<String> groups = new ArrayList<>();
    ranksBy(Children::of)
        .forEach(
            (children, ranks) ->
                groups.add(
                    "rank"
                        + ranks.toBracketed()
                        + (children.cores().isEmpty()
                            ? ""
                            : "/core" + children.cores().toBracketed())
                        + (children.gpus().isEmpty()
                            ? ""
                            : ",gpu" + children.gpus().toBracketed())));
    return String.join(" ", groups);
  }

  /** What ranks must have in common to be written as one entry. */
  record Children(IdSet cores, IdSet gpus) {
    static Children of(Share share) {
      return new Children(share.cores(), share.gpus());
    }
  }

  /** Groups of like ranks, ordered by their lowest. */
  <K> Map<K, IdSet> ranksBy(Function<Share, K> likeness) {
    Map<K, IdSet.Builder> groups = new LinkedHashMap<>();
    for (Share share : shares) {
      groups
          .computeIfAbsent(likeness.apply(share), key -> new IdSet.Builder())
          .add(share.rank(), share.rank());
    }
    Map<K, IdSet> ranks = new LinkedHashMap<>();
    groups.forEach((key, group) -> ranks.put(key, group.build()));
    return ranks;
  }
}
