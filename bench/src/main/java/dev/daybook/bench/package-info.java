/** Benchmarks that drive the real daemon through its socket, with every sync on. */
package dev.daybook.bench;
