/**
 * Decides, before any worker attaches, whether a lake is absent, current, or of a version that must be refused.
 * It owns the gateway's own connections to PostgreSQL catalogs.
 */
package io.lakegate.gateway.migration;
