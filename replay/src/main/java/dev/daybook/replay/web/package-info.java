/** The web view and the incident report: one page, fed by a server or by data in its file. */
package dev.daybook.replay.web;
