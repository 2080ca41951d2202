/** The admin HTTP port: health, metrics, the API and the status page. */
package io.lakegate.gateway.admin;
