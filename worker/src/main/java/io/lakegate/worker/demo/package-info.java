/** The sample data of {@code serve --demo}: TPC-H's tables, a few commits on them, and queries to try. */
package io.lakegate.worker.demo;
