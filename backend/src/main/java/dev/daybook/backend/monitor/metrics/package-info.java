/**
 * Metrics through Micrometer. Every label has a fixed set of values, or those of the configuration.
 */
package dev.daybook.backend.monitor.metrics;
