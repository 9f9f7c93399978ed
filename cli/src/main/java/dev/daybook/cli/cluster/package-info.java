/** Commands on the cluster as a whole: its health, its queues and its nodes. */
package dev.daybook.cli.cluster;
