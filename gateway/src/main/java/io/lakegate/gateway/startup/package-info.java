/** Shortens the start of the gateway's and the workers' JVMs, with archives of classes that are already parsed. */
package io.lakegate.gateway.startup;
