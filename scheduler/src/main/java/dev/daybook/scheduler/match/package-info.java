/** Whether a request can ever fit, where it fits now, and exactly what it is then given. */
package dev.daybook.scheduler.match;
