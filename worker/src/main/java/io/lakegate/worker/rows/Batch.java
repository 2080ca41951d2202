package io.lakegate.worker.rows;

/**
 * The rows of a chunk that are being encoded together. Each array has an entry for each of them.
 *
 * @param starts where the current column's value goes
 * @param ends where it ends, unless it is NULL
 * @param numbers scratch space for the current column
 */
@SuppressWarnings("ArrayRecordComponent")
record Batch(int from, int count, int[] starts, int[] ends, long[] numbers) {}
