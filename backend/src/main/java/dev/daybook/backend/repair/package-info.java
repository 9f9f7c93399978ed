/**
 * Verifying, backing up and salvaging a state directory. Nothing here takes its lock or writes to
 * it, so a backend may be running. Each call works on its caller's thread.
 */
package dev.daybook.backend.repair;
