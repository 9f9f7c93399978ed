/**
 * Standalone mode: the nodes are those of the configuration, and every job and script runs on this
 * host.
 */
package dev.daybook.backend.standalone;
