/** Making room for a job of a higher tier: choosing victims, moving them out, and resuming them. */
package dev.daybook.scheduler.preempt;
