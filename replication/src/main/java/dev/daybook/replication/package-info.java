/**
 * Keeps one journal on three or five hosts. Ratis decides the order of the {@link
 * dev.daybook.replication.Proposal}s, and each {@link dev.daybook.replication.Member} copies them
 * into an ordinary state directory. Records and blobs are opaque here.
 */
package dev.daybook.replication;
