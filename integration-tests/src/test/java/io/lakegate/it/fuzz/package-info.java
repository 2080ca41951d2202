/** Jazzer's targets and their first inputs. A target takes any bytes, and may end only normally or in a SqlException. */
package io.lakegate.it.fuzz;
