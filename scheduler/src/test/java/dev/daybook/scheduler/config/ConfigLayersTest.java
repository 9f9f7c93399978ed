package dev.daybook.scheduler.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigLayersTest {
  @Test
  void fluxsRulesHoldBesideOurOwnKeysWhereverThoseAre() {
    Config config =
        attached(
            """
        access.private-mode = true
        policy.limits.duration = "1h"
        queues.a = {}
        some-module.anything = 1
        job-list.max_comparisons = 0
        job-list.anything = 1
        resource.noverify = true
        daybook.queues.a.tier = 3
        """,
            "policy.limits.duration = '1h'\nqueues.a.priority-factor = 0.5");

    assertThat(config.access().privateMode()).isTrue();
    QueueConfig queue = config.queues().get("a");
    assertThat(queue.limits().duration()).isEqualTo(Duration.ofHours(1));
    assertThat(queue.preempt().tier()).isEqualTo(3);
    assertThat(queue.priorityFactor()).isEqualTo(0.5);
  }

  @Test
  void fluxsDefaultsHold() {
    Config config =
        attached(
            """
        exec.imp = "/imp"
        [job-manager]
        prolog.per-rank = true
        epilog.per-rank = true
        housekeeping.release-after = "1m"
        """,
            "");

    assertThat(config.dispatch().prolog().command()).containsExactly("/imp", "run", "prolog");
    assertThat(config.dispatch().prolog().cancelOnException()).isTrue();
    assertThat(config.dispatch().epilog().timeout()).isZero();
    assertThat(config.dispatch().housekeeping().command())
        .containsExactly("/imp", "run", "housekeeping");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      policy.limits.duration = '1h' | policy.limits.duration = '5h' | policy.limits.duration: the file of --config gives "5h", but it is already "1h"
      daybook.scheduler.policy = 'fcfs' | daybook.scheduler.policy = 'easy' | scheduler.policy: the file of --config gives
      queues.a = {} | queues.b.tier = 1 | queues.b: Flux has no such queue
      daybook.schedular.policy = 'fcfs' | `` | schedular
      job-manager.plugins = [{ load = 'mf_priority.so' }] | `` | "mf_priority.so"; use daybook.priority.banks
      job-manager.plugins = [{ load = '/opt/site.so' }] | `` | "site.so"; use daybook.priority.command
      job-manager.plugins = [{ remove = '.history' }] | `` | .history is part of Daybook
      job-manager.prolog.per-rank = true | `` | exec.imp is undefined
      job-list.max_comparisons = -1 | `` | job-list.max_comparisons: expected an integer from 0
      queues.a.parent = 'b' | `` | parent queue "b" is not configured
      """)
  void whatCannotBeEnforcedIsRefusedByItsKey(String flux, String file, String refusal) {
    assertThatThrownBy(() -> attached(flux, file)).hasMessageContaining(refusal);
  }

  private static Config attached(String flux, String file) {
    return Config.attached(
        ConfigLayers.attached(Toml.parse(flux), Toml.parse(file), List.of()),
        Cluster.config("").inventory());
  }
}
