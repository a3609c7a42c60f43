/**
 * Unique ids that never repeat. Start at {@link io.firn.Firn}. The packages below {@code
 * io.firn.internal} are not for applications, and may change in any release.
 */
package io.firn;
