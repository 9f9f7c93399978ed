/** Read-only HTTP for monitoring: {@code /healthz}, {@code /metrics} and {@code /events}. */
package dev.daybook.backend.monitor.http;
