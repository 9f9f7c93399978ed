/** What happens next: commands in, events out. */
package dev.daybook.scheduler;
