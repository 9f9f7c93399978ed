/**
 * The resource graph: a cluster contains racks, a rack nodes, and a node one pool each of cores,
 * GPUs and memory. Only {@code State.apply} calls the methods that change it.
 */
package dev.daybook.statemachine.resource;
