/**
 * The tenants of a running gateway. Each joins its configuration,
 * its migration check and its pool into a place where a client can get a session.
 */
package io.lakegate.gateway.tenant;
