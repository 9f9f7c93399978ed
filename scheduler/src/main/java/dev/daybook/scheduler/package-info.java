/** What happens next: commands in, events out. {@code Engine} is the way in. */
package dev.daybook.scheduler;
