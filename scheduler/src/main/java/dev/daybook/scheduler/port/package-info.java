/** All that the core needs of the world. The daemon, the tests and the simulators implement it. */
package dev.daybook.scheduler.port;
