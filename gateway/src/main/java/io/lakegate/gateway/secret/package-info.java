/** Secrets that the gateway generates once and keeps in files that only its user can read. */
package io.lakegate.gateway.secret;
