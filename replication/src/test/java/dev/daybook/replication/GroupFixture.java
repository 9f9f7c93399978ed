package dev.daybook.replication;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a group of its own, none of whose members has started. */
abstract class GroupFixture {
  @TempDir Path scratch;
  TestGroup group;

  @BeforeEach
  void makeGroup() throws IOException {
    group = new TestGroup(scratch);
  }

  @AfterEach
  void stopGroup() throws IOException {
    group.close();
  }
}
