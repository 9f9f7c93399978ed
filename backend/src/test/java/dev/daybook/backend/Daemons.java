package dev.daybook.backend;

import dev.daybook.journal.StateDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Standalone daemons in the test's own process. */
public final class Daemons {
  private Daemons() {}

  public static Daemon start(StateDirectory dir, @Nullable Path configFile) throws IOException {
    return Daemon.start(dir, new Daemon.Options(configFile, false, null, null, null));
  }

  public static Set<String> topicsOf(Daemon daemon) {
    return daemon.topics();
  }
}
