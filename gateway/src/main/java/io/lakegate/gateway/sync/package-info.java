/** Keeps a DuckDB-file catalog in an object store, under a lease that lets one gateway at a time serve it. */
package io.lakegate.gateway.sync;
