package io.lakegate.worker.settings;

import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.syntax.Keywords;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The text of search_path: names between commas, folded to lower case unless they are in double quotes. */
final class SearchPath {
    private static final Pattern ENTRY =
            Pattern.compile("\\G\\s*+(?:((?:\"[^\"]*+\")++)|([^\\s,\"][^\\s,]*+))\\s*+(?:,(?!\\s*$)|$)");

    private SearchPath() {}

    static Optional<List<String>> parse(String text) {
        List<String> names = new ArrayList<>();
        Matcher entry = ENTRY.matcher(text);
        int end = 0;
        while (entry.find()) {
            String quoted = entry.group(1);
            names.add(
                    quoted == null
                            ? Lexer.fold(entry.group(2))
                            : quoted.substring(1, quoted.length() - 1).replace("\"\"", "\""));
            end = entry.end();
        }
        return text.substring(end).isBlank() ? Optional.of(names) : Optional.empty();
    }

    static String of(List<String> names) {
        return names.stream().map(Keywords::quoteIfNeeded).collect(Collectors.joining(", "));
    }
}
