/** This host's users, by name and by id. */
@NullMarked
package dev.daybook.replay.user;

import org.jspecify.annotations.NullMarked;
