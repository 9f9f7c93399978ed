/** The daemon: threads, Flux's protocol and real processes. */
package dev.daybook.backend;
