/** A standalone daemon's executor and its prologs and epilogs, as processes on this host. */
package dev.daybook.backend.local;
