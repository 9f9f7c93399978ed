/**
 * What commands and managers share: the ledger that they post events to, and the gate behind it.
 */
package dev.daybook.scheduler.core;
