/**
 * What the packages of topics share. A service turns a request into a command or a query, and its
 * result into Flux's payload.
 */
package dev.daybook.backend.rpc.service;
