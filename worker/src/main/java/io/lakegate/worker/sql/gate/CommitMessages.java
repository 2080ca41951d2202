package io.lakegate.worker.sql.gate;

import java.util.regex.Pattern;

/**
 * DuckLake writes a commit's message in the place of {COMMIT_MESSAGE} in its SQL for the catalog. On a system without
 * our hooks, it does so even in a user's string. The message then stands outside the quotes, so it must not be able to
 * continue a statement.
 */
final class CommitMessages {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\{[A-Z_]+}");
    private static final Pattern POWERFUL = Pattern.compile("(?i)[();]|select|from|using|table|union|except|intersect");

    /** After a string, any other word is a syntax error, which keeps the whole text from running. */
    private static final Pattern STOPS_PARSER = Pattern.compile("(?i)(?!(?:and|as|asc|at|between|collate|desc|else|end"
            + "|escape|except|fetch|for|from|glob|group|having|ilike|in|intersect|into|is|isnull|like|limit|not|notnull"
            + "|nulls|offset|on|operator|or|order|overlaps|qualify|returning|similar|tablesample|then|uescape|union"
            + "|using|when|where|window|with)(?![a-z0-9_]))[a-z0-9{]");

    private CommitMessages() {}

    static void check(String message) {
        boolean leavesQuotedName = message.contains("\"") && (message.contains("(") || message.contains(";"));
        boolean harmless = !POWERFUL.matcher(message).find()
                || (STOPS_PARSER.matcher(message).lookingAt() && !leavesQuotedName);
        if (!harmless || PLACEHOLDER.matcher(message).find()) {
            throw SandboxRules.denied("a commit message that DuckLake could take for SQL")
                    .withHint("Start it with a word that is no keyword, and leave out double quotes and {CAPITALS}.");
        }
    }
}
