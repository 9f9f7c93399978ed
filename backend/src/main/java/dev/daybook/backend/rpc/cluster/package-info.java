/** The topics of nodes, queues and maintenance windows, and of the daemon as a whole. */
package dev.daybook.backend.rpc.cluster;
