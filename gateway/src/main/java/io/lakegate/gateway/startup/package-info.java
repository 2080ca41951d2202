/** Makes new gateways and workers quick, with Java's ahead-of-time caches of linked classes and method profiles. */
package io.lakegate.gateway.startup;
