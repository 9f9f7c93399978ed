/** Checks the Flux instance that the daemon attaches to, and takes the place of its job manager. */
package dev.daybook.backend.attach;
