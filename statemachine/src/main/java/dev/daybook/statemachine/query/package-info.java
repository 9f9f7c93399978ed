/** The answers that the live backend and replay both give, as JSON. They only read state. */
package dev.daybook.statemachine.query;
