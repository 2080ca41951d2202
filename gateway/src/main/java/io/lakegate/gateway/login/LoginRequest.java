package io.lakegate.gateway.login;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * What a startup packet asks for.
 *
 * @param settings those of {@code options}, then the packet's own, which win as they do in PostgreSQL
 */
record LoginRequest(String user, String database, List<Map.Entry<String, String>> settings) {
    private static final Set<String> NOT_SETTINGS = Set.of("user", "database", "options", "replication");
    private static final Set<String> FALSE = Set.of("false", "f", "off", "no", "n", "0");

    static LoginRequest of(Map<String, String> parameters) {
        String user = parameters.getOrDefault("user", "");
        if (user.isEmpty()) {
            throw new SqlException(
                    SqlState.INVALID_AUTHORIZATION_SPECIFICATION,
                    "no PostgreSQL user name specified in startup packet");
        }
        if (!FALSE.contains(parameters.getOrDefault("replication", "false").toLowerCase(Locale.ROOT))) {
            throw new SqlException(SqlState.FEATURE_NOT_SUPPORTED, "replication connections are not supported")
                    .withHint("Connect without the \"replication\" parameter.");
        }
        List<Map.Entry<String, String>> settings = options(parameters.getOrDefault("options", ""));
        parameters.forEach((name, value) -> {
            if (!NOT_SETTINGS.contains(name)) {
                settings.add(Map.entry(name, value));
            }
        });
        String database = parameters.getOrDefault("database", "");
        return new LoginRequest(user, database.isEmpty() ? user : database, settings);
    }

    /** The defaults, then this request's settings. A name given again moves to the end, where it wins in any case. */
    Map<String, String> settingsOver(Map<String, String> defaults) {
        Map<String, String> merged = new LinkedHashMap<>(defaults);
        for (Map.Entry<String, String> setting : settings) {
            merged.remove(setting.getKey());
            merged.put(setting.getKey(), setting.getValue());
        }
        return merged;
    }

    private static List<Map.Entry<String, String>> options(String text) {
        List<Map.Entry<String, String>> settings = new ArrayList<>();
        Iterator<String> words = words(text).iterator();
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals("-c") && words.hasNext()) {
                settings.add(assignment("-c ", words.next()));
            } else if (word.length() > 2 && word.startsWith("-c")) {
                settings.add(assignment("-c ", word.substring(2)));
            } else if (word.length() > 2 && word.startsWith("--")) {
                settings.add(assignment("--", word.substring(2)));
            } else {
                throw new SqlException(
                                SqlState.SYNTAX_ERROR, "invalid command-line argument for server process: " + word)
                        .withHint("Write each entry of \"options\" as -c name=value or --name=value.");
            }
        }
        return settings;
    }

    private static Map.Entry<String, String> assignment(String flag, String text) {
        int equals = text.indexOf('=');
        if (equals < 0) {
            throw new SqlException(SqlState.SYNTAX_ERROR, flag + text + " requires a value");
        }
        return Map.entry(text.substring(0, equals).replace('-', '_'), text.substring(equals + 1));
    }

    /** Splits at white space. A backslash takes the next character as it is, and quotes mean nothing. */
    private static List<String> words(String text) {
        List<String> words = new ArrayList<>();
        StringBuilder word = new StringBuilder();
        boolean escaped = false;
        for (int i = 0; i < text.length(); i++) {
            char character = text.charAt(i);
            if (!escaped && character == '\\') {
                escaped = true;
            } else if (escaped || " \t\n\r\f\u000B".indexOf(character) < 0) {
                word.append(character);
                escaped = false;
            } else {
                words.add(word.toString());
                word.setLength(0);
            }
        }
        words.add(word.toString());
        words.removeIf(String::isEmpty);
        return words;
    }
}
