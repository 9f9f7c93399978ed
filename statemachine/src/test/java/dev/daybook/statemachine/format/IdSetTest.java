package dev.daybook.statemachine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class IdSetTest {
  @Test
  void algebraAgreesWithBitSets() {
    Random random = new Random(22);
    for (int round = 0; round < 2000; round++) {
      BitSet left = BitSet.valueOf(new long[] {random.nextInt(1 << 10)});
      BitSet right = BitSet.valueOf(new long[] {random.nextInt(1 << 10)});
      IdSet a = IdSet.from(left);
      IdSet b = IdSet.from(right);
      int n = random.nextInt(12);

      assertThat(a.union(b)).isEqualTo(changed(left, bits -> bits.or(right)));
      assertThat(a.minus(b)).isEqualTo(changed(left, bits -> bits.andNot(right)));
      assertThat(a.intersect(b)).isEqualTo(changed(left, bits -> bits.and(right)));
      assertThat(a.intersects(b)).isEqualTo(left.intersects(right));
      assertThat(a.containsAll(b)).isEqualTo(right.stream().allMatch(left::get));
      assertThat(a.contains(n)).isEqualTo(left.get(n));
      assertThat(a.take(n).stream().toArray()).isEqualTo(left.stream().limit(n).toArray());
      assertThat(IdSet.parse(a.toString()).toBitSet()).isEqualTo(left);
    }
  }

  @Test
  void theLargestRangeIsNeverExpanded() {
    IdSet all = IdSet.parse("0-2147483646");

    assertThat(all.size()).isEqualTo(Integer.MAX_VALUE);
    assertThat(all.last()).isEqualTo(2147483646);
    assertThat(all.minus(IdSet.of(5))).hasToString("0-4,6-2147483646");
    assertThatThrownBy(() -> IdSet.parse("0-2147483647")).hasMessageContaining("up to 2147483646");
  }

  @Test
  void rangesJoinIfTheyTouchAndAreRefusedIfTheyOverlap() {
    assertThat(IdSet.ofRanges(new int[] {0, 1, 2, 3, 7, 7})).hasToString("0-3,7");
    for (int[] pairs : new int[][] {{0, 2, 2, 3}, {3, 1}, {-1, 0}, {1}}) {
      assertThatThrownBy(() -> IdSet.ofRanges(pairs)).isInstanceOf(FormatException.class);
    }
  }

  private static IdSet changed(BitSet bits, Consumer<BitSet> change) {
    BitSet copy = (BitSet) bits.clone();
    change.accept(copy);
    return IdSet.from(copy);
  }
}
