/**
 * The Unix socket: connections, their limits, and requests routed by topic. It knows no service.
 */
package dev.daybook.backend.server;
