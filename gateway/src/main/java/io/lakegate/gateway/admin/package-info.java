/** The admin HTTP port: health, readiness and metrics. */
package io.lakegate.gateway.admin;
