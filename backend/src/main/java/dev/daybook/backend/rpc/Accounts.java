package dev.daybook.backend.rpc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.daybook.scheduler.config.Account;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Users' names and groups, from id(1) so that a site's directory is asked too. That can be slow, so
 * it has a thread of its own, with at most one question waiting for each user. For the socket's
 * thread.
 */
public final class Accounts implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Accounts.class);
  private static final long FRESH_NANOS = SECONDS.toNanos(60);
  private static final long PATIENCE_SECONDS = 5;

  private record Lookup(CompletableFuture<Account> account, long askedNanos) {
    boolean isStale() {
      return account.isDone() && System.nanoTime() - askedNanos > FRESH_NANOS;
    }
  }

  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("accounts", true));
  private final Map<Long, Lookup> lookups = new HashMap<>();

  /** Never fails: a user who cannot be looked up in time goes by number, and is in no group. */
  public CompletableFuture<Account> of(long userid) {
    Lookup lookup = lookups.get(userid);
    if (lookup == null || lookup.isStale()) {
      lookups.values().removeIf(Lookup::isStale);
      lookup =
          new Lookup(
              CompletableFuture.supplyAsync(() -> lookUp(userid), thread), System.nanoTime());
      lookups.put(userid, lookup);
    }
    return lookup
        .account()
        .copy()
        .completeOnTimeout(Account.unnamed(userid), PATIENCE_SECONDS, SECONDS);
  }

  private static Account lookUp(long userid) {
    try {
      List<String> name = id("--user", userid);
      return name.isEmpty()
          ? Account.unnamed(userid)
          : new Account(name.get(0), Set.copyOf(id("--groups", userid)));
    } catch (IOException e) {
      LOG.warn("Could not look up user {}: {}", userid, e.getMessage());
      return Account.unnamed(userid);
    }
  }

  /** A directory's names may hold spaces, so they are ended by NULs. */
  private static List<String> id(String what, long userid) throws IOException {
    ProcessBuilder id = new ProcessBuilder("id", what, "--name", "--zero", Long.toString(userid));
    try (InputStream names = id.redirectError(Redirect.DISCARD).start().getInputStream()) {
      return Stream.of(new String(names.readAllBytes(), UTF_8).split("\0", -1))
          .filter(name -> !name.isEmpty())
          .toList();
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
