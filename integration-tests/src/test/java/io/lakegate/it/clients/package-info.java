/**
 * Real client programs, each put through its job on Lakegate and on PostgreSQL. A class named *IT is quick, and runs
 * with every other test. One named *Job installs or takes more, and runs only in {@code bin/test clients}.
 */
package io.lakegate.it.clients;
