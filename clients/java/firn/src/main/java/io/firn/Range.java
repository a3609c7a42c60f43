package io.firn;

/**
 * The ids or numbers between two ends, both of which are included.
 *
 * @param first the lowest
 * @param last the highest
 */
public record Range(long first, long last) {}
