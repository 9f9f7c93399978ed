/** The daemon as a member of a group: as its backend, as a replica, and on its way out of it. */
package dev.daybook.backend.replica;
