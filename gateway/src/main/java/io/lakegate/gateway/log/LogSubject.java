package io.lakegate.gateway.log;

import java.util.Map;

/** Something that marks each line of the log whose message it is an argument of. */
public interface LogSubject {
    Map<String, Object> logFields();
}
