/** What is true: Flux's formats, the events, and the state that they fold into. */
package dev.daybook.statemachine;
