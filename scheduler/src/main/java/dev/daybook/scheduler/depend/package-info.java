/**
 * The DEPEND state: the schemes of RFC 26 and Flux's own, with the meaning that Flux gives them.
 */
package dev.daybook.scheduler.depend;
