/** Facts about PostgreSQL 15 that {@code bin/generate-reference} took from a real one. */
package io.lakegate.worker.reference;
