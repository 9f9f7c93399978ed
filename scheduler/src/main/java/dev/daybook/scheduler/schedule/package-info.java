/** The SCHED state: which job is given resources next. */
package dev.daybook.scheduler.schedule;
