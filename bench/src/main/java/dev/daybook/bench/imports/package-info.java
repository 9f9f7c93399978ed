/** How long other systems' histories take to read. */
@NullMarked
package dev.daybook.bench.imports;

import org.jspecify.annotations.NullMarked;
