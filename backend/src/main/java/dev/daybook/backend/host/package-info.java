/**
 * Facts about the machine that the daemon runs on, its users and its CPUs, and a way to run its
 * tools.
 */
package dev.daybook.backend.host;
