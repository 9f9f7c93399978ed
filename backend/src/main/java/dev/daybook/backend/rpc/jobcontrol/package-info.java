/** The topics that submit jobs, change them, wait for them and purge them. */
package dev.daybook.backend.rpc.jobcontrol;
