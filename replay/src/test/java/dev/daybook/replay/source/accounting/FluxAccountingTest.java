package dev.daybook.replay.source.accounting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.daybook.replay.export.Sqlite;
import dev.daybook.scheduler.fake.Cluster;
import dev.daybook.scheduler.fake.Spec;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FluxAccountingTest {
  @Test
  void theConfigurationEnforcesWhatTheDatabaseSaid(@TempDir Path dir)
      throws IOException, SQLException {
    Path file = dir.resolve("accounting.db");
    try (Connection database = Sqlite.open(file, false);
        Statement statement = database.createStatement()) {
      statement.executeUpdate(
          """
          CREATE TABLE bank_table (bank, active, parent_bank, shares);
          INSERT INTO bank_table VALUES ('root', 1, '', 1), ('a "b"', 1, 'root', 30), ('z', 1, 'root', 70), ('closed', 0, 'root', 5);
          CREATE TABLE association_table (username, userid, active, bank, default_bank, shares, max_running_jobs, max_active_jobs, max_cores, queues, projects);
          INSERT INTO association_table VALUES
            ('1', 1, 1, 'a "b"', 'z', 2, 5, 7, 2147483647, 'batch', '*'), ('1', 1, 1, 'z', 'z', 1, 5, 7, 2147483647, 'batch', 'moon'),
            ('2', 2, 1, 'z', 'z', 1, 5, 7, 2147483647, '', '*'), ('cho', 3, 1, 'z', 'z', 1, 1, 2, 16, 'batch', '*'),
            ('4', 4, 0, 'z', 'z', 1, 5, 7, 2147483647, 'batch', '*');
          CREATE TABLE queue_table (queue, priority, max_running_jobs);
          INSERT INTO queue_table VALUES ('batch', 0, 100);
          """);
    }

    FluxAccounting.Converted converted = FluxAccounting.convert(file);

    assertThat(converted.notes()).contains("not converted: users' projects");
    String toml = String.join("\n", converted.toml());
    assertThat(Cluster.config(toml).priority().banks())
        .map(bank -> bank.name() + " " + bank.shares())
        .containsExactlyInAnyOrder("root 1", "a \"b\" 30", "z 70");
    Cluster cluster = new Cluster(Cluster.nodesOf(1, 8) + toml.replace("\"cho\"]", "\"3\"]"));
    assertThat(cluster.job(cluster.submit(Spec.cores(1).by(1))).jobspec().bank()).isEqualTo("z");
    assertThatThrownBy(() -> cluster.submit(Spec.cores(1).by(2)))
        .hasMessageContaining("may not submit to queue batch");
    assertThatThrownBy(() -> cluster.submit(Spec.cores(1).by(4))).hasMessageContaining("no bank");
    cluster.check(cluster.submit(Spec.cores(1).by(3))).runs();
    cluster.check(cluster.submit(Spec.cores(1).by(3))).waits();
    assertThatThrownBy(() -> cluster.submit(Spec.cores(1).by(3)))
        .hasMessageContaining("2 active job(s)");
  }
}
