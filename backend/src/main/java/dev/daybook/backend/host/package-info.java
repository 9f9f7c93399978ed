/** Facts about the machine that the daemon runs on and its CPUs, and a way to run its tools. */
package dev.daybook.backend.host;
