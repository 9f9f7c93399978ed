/** What the tests of every module share. The parent's pom compiles it with each module's own. */
package dev.daybook.testing;
