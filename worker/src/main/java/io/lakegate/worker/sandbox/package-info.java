/** Puts a worker behind the operating system's wall, before it reads anything of a tenant's. */
package io.lakegate.worker.sandbox;
