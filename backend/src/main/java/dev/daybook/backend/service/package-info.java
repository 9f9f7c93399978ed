/**
 * What the packages of topics share: the daemon's parts, the ways to read state, and guests'
 * allowances. A service turns a request into a command or a query, and its result into Flux's
 * payload. None decides anything.
 */
package dev.daybook.backend.service;
