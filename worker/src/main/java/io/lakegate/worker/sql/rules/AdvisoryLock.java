package io.lakegate.worker.sql.rules;

/**
 * What a client locks, and in which mode.
 *
 * @param pair whether the key was given as two integers, which never means the same as one bigint
 */
public record AdvisoryLock(long key, boolean pair, boolean shared) {}
