/** Inactive jobs leaving memory. They stay in the journal, for replay. */
package dev.daybook.scheduler.purge;
