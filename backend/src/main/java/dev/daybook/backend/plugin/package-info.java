/**
 * A site's priority plugin and run hook, as commands or Java services, kept at arm's length from
 * the engine, and what its prologs and epilogs are given. Sites compile against {@link
 * dev.daybook.backend.plugin.PriorityPlugin} and {@link dev.daybook.backend.plugin.RunHook}, and
 * nothing else.
 */
package dev.daybook.backend.plugin;
