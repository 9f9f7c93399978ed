/**
 * The site's configuration: its TOML, checked key by key, and the values that decisions rest on.
 */
package dev.daybook.scheduler.config;
