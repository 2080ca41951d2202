/** Local copies of the tables that are read often, in DuckDB's own format. */
package io.lakegate.worker.tablecache;
