/** The PostgreSQL port: accepts connections, sets their socket options, and hands them to login. */
package io.lakegate.gateway.listener;
