/** Reading history. */
package dev.daybook.replay;
