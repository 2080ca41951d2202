/** How the sessions of one worker share the lake when they change it: turns to commit, and safe DDL. */
package io.lakegate.worker.write;
