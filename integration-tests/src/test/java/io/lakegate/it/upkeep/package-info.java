/** Upkeep: CHECKPOINT and its schedule, catalog indexes, catalog sync and doctor. */
package io.lakegate.it.upkeep;
