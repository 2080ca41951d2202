/**
 * Tries a tenant's catalog and stores for the check command, and leaves them as they were.
 * It turns what a server answers into the key that is wrong, and why.
 */
package io.lakegate.gateway.check;
