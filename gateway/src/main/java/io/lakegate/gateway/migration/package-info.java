/**
 * What is done to a lake's catalog as a whole: checking its version, migrating it, backing it up and restoring it,
 * and the locks by which gateways and commands keep out of each other's way in these.
 */
package io.lakegate.gateway.migration;
