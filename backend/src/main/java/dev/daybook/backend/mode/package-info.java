/** What the daemon needs of a mode, which says where nodes come from and where jobs run. */
package dev.daybook.backend.mode;
