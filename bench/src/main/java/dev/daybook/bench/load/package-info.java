/**
 * The load generator, and the job managers that it drives. It speaks only Flux's protocol, so the
 * same client measures Daybook and a real Flux.
 */
package dev.daybook.bench.load;
