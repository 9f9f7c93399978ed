/** The PRIORITY state. Priorities are journaled, but recalculated after every restart. */
package dev.daybook.scheduler.priority;
