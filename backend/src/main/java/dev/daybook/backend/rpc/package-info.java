/**
 * Requests, from the daemon's Unix socket or from a broker: whose they are, their limits, and their
 * routing by topic. It knows no service.
 */
package dev.daybook.backend.rpc;
