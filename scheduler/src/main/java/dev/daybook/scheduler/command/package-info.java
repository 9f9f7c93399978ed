/**
 * What clients, executors and plugins can ask, one file an operation. A command checks first and
 * posts after, so that a refusal changes nothing; all that it posts is one record.
 */
package dev.daybook.scheduler.command;
