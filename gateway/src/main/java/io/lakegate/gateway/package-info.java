/** Puts the gateway's parts together, and starts and stops them in order. */
package io.lakegate.gateway;
