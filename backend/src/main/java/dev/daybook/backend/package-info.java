/**
 * The daemon. {@code Startup} puts it together from the packages below, and {@code Daemon} is the
 * running result. Only {@code Startup} knows both modes, {@code standalone} and {@code attached}.
 */
package dev.daybook.backend;
