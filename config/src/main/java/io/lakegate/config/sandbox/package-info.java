/** What a worker may reach, and the calls with which Linux holds it to that. */
package io.lakegate.config.sandbox;
