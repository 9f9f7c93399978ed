/**
 * What clients, executors and plugins can ask, one file an operation. A command checks first and
 * posts after, so that a refusal changes nothing. All that it posts is one record, except that an
 * alignment with Flux, which can be repeated, may take several.
 */
package dev.daybook.scheduler.command;
