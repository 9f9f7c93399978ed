/**
 * The future of the nodes: what jobs hold until when, and what is booked from when. It stores only
 * the instants at which availability changes, and is derived from state, never journaled.
 */
package dev.daybook.scheduler.plan;
