/**
 * The ways to a first running gateway: the archive, its systemd unit, a clone and the demo. The classes named
 * {@code *Job} are slow, and only {@code bin/test install} runs them.
 */
package io.lakegate.it.install;
