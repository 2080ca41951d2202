package io.lakegate.worker.sql.fragment;

import java.util.regex.Pattern;

/** A piece with no parts. It is not public, so that only the checks of {@link Sql} let a String in. */
record Text(String text, Variance variance) implements Sql {
    static final Pattern FUNCTION = Pattern.compile("(?:\\w++|(?:\"[^\"]*+\")++)(?:\\.(?:\\w++|(?:\"[^\"]*+\")++))*+");
    static final Pattern WORDS = Pattern.compile("[\\w ]*|(?!.*(?:--|/\\*))[-+*/%<>=!~^&|#@`?]+");

    Text(String text) {
        this(text, Variance.NONE);
    }

    @Override
    public long size() {
        return text.length();
    }
}
