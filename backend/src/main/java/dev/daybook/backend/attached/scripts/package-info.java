/**
 * What an attached daemon does on a job's nodes: prologs and epilogs, signals and suspension. There
 * is no agent there. Short shell scripts run through each broker's subprocess service (RFC 42).
 */
package dev.daybook.backend.attached.scripts;
