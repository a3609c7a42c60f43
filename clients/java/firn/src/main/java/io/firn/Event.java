package io.firn;

import java.lang.System.Logger.Level;
import java.util.Optional;

/**
 * A log line, which may also raise or clear an alarm. Each is written to the logger {@code
 * io.firn}.
 *
 * @param level how serious it is
 * @param message what happened
 * @param alarm the name of a condition that needs an operator, such as {@code clock_skewed}
 * @param raised with an alarm: true when it starts, and false when it clears
 */
public record Event(Level level, String message, Optional<String> alarm, boolean raised) {}
