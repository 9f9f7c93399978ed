package dev.daybook.backend.standalone.process;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a {@link Host} of its own. */
abstract class HostTest {
  @TempDir Path scratch;
  Host host;

  @BeforeEach
  void openHost() throws IOException {
    host = new Host(scratch);
  }

  @AfterEach
  void closeHost() throws IOException {
    host.close();
  }
}
