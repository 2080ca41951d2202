/** Takes a client from its first byte to a known user in a tenant: TLS, the startup packet and SCRAM. */
package io.lakegate.gateway.login;
