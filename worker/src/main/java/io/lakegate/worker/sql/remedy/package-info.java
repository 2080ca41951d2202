/** Forms of SQL that keep DuckDB's planner and scans away from their known faults. */
package io.lakegate.worker.sql.remedy;
