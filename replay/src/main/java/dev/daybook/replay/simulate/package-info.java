/** What-if: a recorded workload, run through the production engine on a virtual clock. */
package dev.daybook.replay.simulate;
