package dev.daybook.backend.monitor.http;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a server shows, once there is something to show.
 *
 * @param metrics null if they are not served
 * @param problems none if all is well
 * @param events null if they are not served
 * @param web null if the web view is not served
 */
public record MonitoringRoutes(
    @Nullable Supplier<CompletableFuture<String>> metrics,
    Supplier<CompletableFuture<List<String>>> problems,
    @Nullable EventFeed events,
    @Nullable WebRoutes web) {}
