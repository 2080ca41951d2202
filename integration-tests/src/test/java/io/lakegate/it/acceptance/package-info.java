/**
 * The product from end to end, as its users meet it: the launcher, the README, psql and pgjdbc.
 * Each client runs against a tenant on each kind of catalog.
 */
package io.lakegate.it.acceptance;
