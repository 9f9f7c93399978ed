/** The topics that tell of jobs: listings, eventlogs, output, priorities and reasons. */
package dev.daybook.backend.rpc.jobquery;
