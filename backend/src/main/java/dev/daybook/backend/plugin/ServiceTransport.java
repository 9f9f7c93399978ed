package dev.daybook.backend.plugin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** A plugin that is a Java service. Its answers become a command's, and get the same checks. */
final class ServiceTransport<S> implements PluginRun.Transport {
  private static final String PATH_VARIABLE = "DAYBOOK_PLUGIN_PATH";

  /** A thread that ignores its interrupt cannot be killed, so only so many are left behind. */
  private static final int MAX_INSTANCES = 8;

  private interface Asker<S> {
    void ask(S service, long id, String job, PluginRun run) throws Exception;
  }

  private final Class<S> type;
  private final String className;
  private final Asker<S> asker;
  private final Semaphore instances = new Semaphore(MAX_INSTANCES);

  private ServiceTransport(Class<S> type, String className, Asker<S> asker) {
    this.type = type;
    this.className = className;
    this.asker = asker;
  }

  static PluginRun.Transport priority(String className) {
    return new ServiceTransport<>(
        PriorityPlugin.class,
        className,
        (plugin, id, job, run) ->
            plugin.prioritize(job, value -> run.answer(about(id).put("priority", value))));
  }

  static PluginRun.Transport hook(String className) {
    return new ServiceTransport<>(RunHook.class, className, ServiceTransport::askHook);
  }

  private static void askHook(RunHook hook, long id, String job, PluginRun run) throws Exception {
    AtomicBoolean answered = new AtomicBoolean();
    Consumer<ObjectNode> once =
        answer -> {
          if (answered.getAndSet(true)) {
            run.nonsense("a second answer to one call");
          } else {
            run.answer(answer);
          }
        };
    hook.decide(
        job,
        () -> once.accept(about(id).put("accept", true)),
        reason -> once.accept(about(id).put("accept", false).put("reason", reason)));
  }

  private static ObjectNode about(long id) {
    return Json.object().put("id", id);
  }

  @Override
  public void serve(PluginRun run) throws Exception {
    if (!instances.tryAcquire()) {
      run.end("has " + MAX_INSTANCES + " instances that will not stop; restart the backend");
      return;
    }
    try (URLClassLoader loader = new URLClassLoader(jars(), type.getClassLoader())) {
      Thread.currentThread().setContextClassLoader(loader);
      Optional<ServiceLoader.Provider<S>> provider =
          ServiceLoader.load(type, loader).stream()
              .filter(each -> each.type().getName().equals(className))
              .findFirst();
      if (provider.isPresent()) {
        feed(provider.get().get(), run);
      } else {
        run.end("was not found: no jar in $" + PATH_VARIABLE + " provides " + className);
      }
    } catch (ServiceConfigurationError e) {
      run.end("could not be started: " + (e.getCause() == null ? e.getMessage() : e.getCause()));
    } finally {
      instances.release();
    }
  }

  private void feed(S service, PluginRun run) throws Exception {
    try {
      for (ObjectNode job = run.take(); job != null; job = run.take()) {
        asker.ask(service, job.required("id").longValue(), Json.text(job), run);
      }
    } catch (Exception e) {
      run.end("threw " + e);
    } finally {
      if (service instanceof AutoCloseable closeable) {
        Thread.interrupted();
        closeable.close();
      }
    }
  }

  private static URL[] jars() throws IOException {
    List<URL> jars = new ArrayList<>();
    for (String entry : System.getenv().getOrDefault(PATH_VARIABLE, "").split(":", -1)) {
      if (!entry.isEmpty()) {
        for (Path jar : jarsAt(Path.of(entry))) {
          jars.add(jar.toUri().toURL());
        }
      }
    }
    return jars.toArray(URL[]::new);
  }

  private static List<Path> jarsAt(Path entry) throws IOException {
    if (!Files.isDirectory(entry)) {
      return List.of(entry);
    }
    List<Path> jars = new ArrayList<>();
    try (DirectoryStream<Path> listed = Files.newDirectoryStream(entry, "*.jar")) {
      listed.forEach(jars::add);
    }
    jars.sort(Comparator.naturalOrder());
    return jars;
  }
}
