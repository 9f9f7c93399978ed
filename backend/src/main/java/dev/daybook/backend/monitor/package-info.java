/** What monitoring sees of a daemon or of a journal: health, metrics and the stream of events. */
package dev.daybook.backend.monitor;
