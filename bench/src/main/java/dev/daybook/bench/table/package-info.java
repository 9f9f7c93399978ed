/** The table of docs/performance.md: what is measured, how, and against what. */
package dev.daybook.bench.table;
