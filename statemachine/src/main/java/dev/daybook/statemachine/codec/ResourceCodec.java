package dev.daybook.statemachine.codec;

import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import dev.daybook.statemachine.format.IdSet;
import dev.daybook.statemachine.format.ResourceSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** Idsets, resource sets and inventories. A node like the one before it costs only its name. */
public final class ResourceCodec {
  /** Far above any cluster's. Tables are indexed by rank, so a wild one would exhaust the heap. */
  public static final int MAX_RANK = (1 << 20) - 1;

  /** Most of a long history is one-core jobs, which share these. */
  private static final IdSet[] SINGLE_IDS =
      IntStream.range(0, 256).mapToObj(IdSet::of).toArray(IdSet[]::new);

  private ResourceCodec() {}

  public static Encoder writeIds(Encoder out, IdSet ids) {
    out.unsigned(ids.rangeCount());
    for (int i = 0; i < ids.rangeCount(); i++) {
      out.unsigned(ids.rangeFirst(i)).unsigned(ids.rangeLast(i) - ids.rangeFirst(i));
    }
    return out;
  }

  public static IdSet readIds(Decoder in) {
    int[] bounds = new int[2 * in.count()];
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = in.unsignedInt();
      bounds[i + 1] = bounds[i] + in.unsignedInt();
    }
    if (bounds.length == 2 && bounds[0] == bounds[1] && bounds[0] < SINGLE_IDS.length) {
      return SINGLE_IDS[bounds[0]];
    }
    return bounds.length == 0 ? IdSet.EMPTY : IdSet.ofRanges(bounds);
  }

  static Encoder writeResources(Encoder out, ResourceSet resources) {
    out.unsigned(resources.shares().size());
    ResourceSet.Share previous = null;
    for (ResourceSet.Share share : resources.shares()) {
      boolean alike =
          previous != null
              && previous.cores().equals(share.cores())
              && previous.gpus().equals(share.gpus())
              && previous.memoryBytes() == share.memoryBytes();
      out.unsigned(share.rank()).text(share.host()).flag(alike);
      if (!alike) {
        writeIds(out, share.cores());
        writeIds(out, share.gpus()).unsigned(share.memoryBytes());
      }
      previous = share;
    }
    out.unsigned(resources.slots()).unsigned(resources.properties().size());
    for (Map.Entry<String, IdSet> property : resources.properties().entrySet()) {
      writeIds(out.text(property.getKey()), property.getValue());
    }
    return out.time(resources.start()).time(resources.expiration());
  }

  /** Whether it is written in at most so many bytes. Nearly all are too small to need a trial. */
  public static boolean fitsIn(ResourceSet resources, int bytes) {
    long numbers = 5;
    for (ResourceSet.Share share : resources.shares()) {
      numbers +=
          6L
              + share.host().length()
              + 2L * share.cores().rangeCount()
              + 2L * share.gpus().rangeCount();
    }
    for (Map.Entry<String, IdSet> property : resources.properties().entrySet()) {
      numbers += 2L + property.getKey().length() + 2L * property.getValue().rangeCount();
    }
    return numbers * Encoder.MAX_VARINT_BYTES <= bytes
        || writeResources(new Encoder(64), resources).size() <= bytes;
  }

  static ResourceSet readResources(Decoder in) {
    var shares = new ResourceSet.Share[in.count()];
    for (int i = 0; i < shares.length; i++) {
      int rank = readRankAfter(in, i == 0 ? -1 : shares[i - 1].rank());
      String host = in.text();
      if (in.flag() && i > 0) {
        ResourceSet.Share like = shares[i - 1];
        shares[i] =
            new ResourceSet.Share(rank, host, like.cores(), like.gpus(), like.memoryBytes());
      } else {
        shares[i] = new ResourceSet.Share(rank, host, readIds(in), readIds(in), in.unsigned());
      }
    }
    int slots = in.unsignedInt();
    Map<String, IdSet> properties = new TreeMap<>();
    for (int left = in.count(); left > 0; left--) {
      properties.put(in.text(), readIds(in));
    }
    return new ResourceSet(List.of(shares), slots, properties, in.time(), in.time());
  }

  public static Encoder writeInventory(Encoder out, Inventory inventory) {
    out.unsigned(inventory.hosts().size());
    Inventory.Traits previous = null;
    for (Inventory.Host host : inventory.hosts()) {
      Inventory.Traits traits = host.traits();
      boolean alike = traits.equals(previous);
      out.unsigned(host.rank()).text(host.name()).flag(alike);
      if (!alike) {
        writeIds(out, traits.cores());
        writeIds(out, traits.systemCores());
        writeIds(out, traits.gpus()).unsigned(traits.memoryBytes()).text(traits.rack());
        out.list(traits.properties(), Encoder::text).flag(traits.excluded());
      }
      previous = traits;
    }
    return out;
  }

  public static Inventory readInventory(Decoder in) {
    var hosts = new Inventory.Host[in.count()];
    for (int i = 0; i < hosts.length; i++) {
      int rank = readRankAfter(in, i == 0 ? -1 : hosts[i - 1].rank());
      String name = in.text();
      hosts[i] =
          new Inventory.Host(
              rank, name, in.flag() && i > 0 ? hosts[i - 1].traits() : readTraits(in));
    }
    return new Inventory(List.of(hosts));
  }

  private static int readRankAfter(Decoder in, int previous) {
    int rank = in.unsignedInt();
    if (rank <= previous) {
      throw new FormatException("rank " + rank + " is out of order");
    }
    if (rank > MAX_RANK) {
      throw new FormatException("rank " + rank + " is over the limit of " + MAX_RANK);
    }
    return rank;
  }

  private static Inventory.Traits readTraits(Decoder in) {
    return new Inventory.Traits(
        readIds(in),
        readIds(in),
        readIds(in),
        in.unsigned(),
        in.text(),
        in.list(Decoder::text),
        in.flag());
  }
}
