/**
 * RFC 21: jobs as immutable values, the transitions between their states, and the table of them.
 */
package dev.daybook.statemachine.job;
