/** The inner loops, under JMH: the journal's appends, and replay into state. */
package dev.daybook.bench.micro;
