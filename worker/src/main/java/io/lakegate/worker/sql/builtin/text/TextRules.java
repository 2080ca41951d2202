package io.lakegate.worker.sql.builtin.text;

import io.lakegate.worker.sql.rules.RuleBook;

/** The family's entry point. */
public final class TextRules {
    private TextRules() {}

    public static void addTo(RuleBook rules) {
        StringTypes.addTo(rules);
        StringRules.addTo(rules);
        Slices.addTo(rules);
        Concatenation.addTo(rules);
        Quotes.addTo(rules);
        LikeRules.addTo(rules);
        RegexRules.addTo(rules);
        ByteRules.addTo(rules);
        Encodings.addTo(rules);
        BitRules.addTo(rules);
        NumberFormats.addTo(rules);
        TextHashes.addTo(rules);
    }
}
