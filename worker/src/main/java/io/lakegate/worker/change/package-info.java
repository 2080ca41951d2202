/** Carries out the changes that a write has staged: key checks, the writes themselves, and shared commits. */
package io.lakegate.worker.change;
