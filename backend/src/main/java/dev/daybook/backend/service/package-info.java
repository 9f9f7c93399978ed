/**
 * The topics that Daybook serves, one file a service. Each turns a request into a command or a
 * query, and its result into Flux's payload. None decides anything.
 */
package dev.daybook.backend.service;
