/** Questions that span time: what changed between two instants, and what befell one node. */
package dev.daybook.replay.compare;
