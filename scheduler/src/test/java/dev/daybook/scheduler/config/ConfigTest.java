package dev.daybook.scheduler.config;

import static dev.daybook.scheduler.fake.Cluster.nodesOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.statemachine.event.Inventory;
import dev.daybook.statemachine.format.FormatException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
  @Test
  void withNoFileTheClusterIsThisHostWithOneAnonymousQueue() {
    Config config = Cluster.config("");

    assertThat(config.inventory().hosts()).extracting(Inventory.Host::name).containsExactly("here");
    assertThat(config.queueNames()).containsExactly("");
  }

  @Test
  void aFileSavedOnWindowsReadsTheSame() {
    String clean = nodesOf(4, 8) + "memory = \"256G\"\n";

    assertThat(Cluster.config("\uFEFF\r\n" + clean.replace("\n", " \r\n\r\n")))
        .isEqualTo(Cluster.config(clean));
  }

  @Test
  void whatOnlyFluxReadsIsPassedOverWithANote() {
    Config config =
        Cluster.config("[tbon]\nfanout = 2\n[resource]\nnoverify = true\n" + nodesOf(2, 2));

    assertThat(config.ignored()).containsExactly("resource.noverify", "tbon");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      colour = "red"                                  | resource.config[0].colour
      memory = "lots"                                 | resource.config[0].memory
      gpus = 4                                        | resource.config[0].gpus
      gpus = "0-2000000000"                           | ids go up to
      system-cores = "0-7"                            | some, but not all
      properties = ["a&b"]                            | resource.config[0].properties
      [[resource.config]];hosts = "x"                 | x has no cores
      [[resource.config]];hosts = "x[0-99999]"        | 1 to 32768 hosts
      [resource];exclude = "n9"                       | resource.exclude
      [queues.a];hosts = "n9"                         | queues.a.hosts
      [policy.jobspec.defaults.system];queue = "b"    | no table [queues.b]
      [job-manager.housekeeping];release-after = "1m" | job-manager.housekeeping.command
      [sheduler]                                      | sheduler
      cores =                                         | line 4
      """)
  void aWrongKeyOrValueIsNamed(String lines, String message) {
    assertThatThrownBy(() -> Cluster.config(nodesOf(4, 8) + lines.replace(';', '\n')))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(message);
  }
}
