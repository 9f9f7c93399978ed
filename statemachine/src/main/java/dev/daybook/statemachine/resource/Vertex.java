package dev.daybook.statemachine.resource;

/** Anything in the containment graph. */
sealed interface Vertex permits Subtree, Node, IdPool, MemoryPool {}
