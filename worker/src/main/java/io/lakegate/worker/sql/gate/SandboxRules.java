package io.lakegate.worker.sql.gate;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.command.LakeFunctions;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.Token;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The rules that hold for every role, and for stored SQL as for a client's: which functions, names and files. */
public record SandboxRules(Surroundings worker) {
    /** The lake's metadata, the attachments behind Delta's views, local copies, and the rows that a restore is putting back. */
    private static final Pattern HIDDEN_DATABASE = Pattern.compile("(?i)__(?:ducklake_metadata|delta|restore|copy)_");

    /** DuckDB turns these into blanks before it reads a statement, and to PostgreSQL they are letters. */
    private static final Pattern UNICODE_SPACE =
            Pattern.compile("[\\u00a0\\u2000-\\u200b\\u202f\\u205f\\u2060\\u3000\\ufeff]");

    private static final Pattern DATA_FILE =
            Pattern.compile("(?i)\\.(?:parquet|csv|tsv|json|jsonl|ndjson)(?:\\.gz|\\.zst)?(?:$|\\?)");
    private static final Pattern DATABASE_FILE = Pattern.compile("(?i)\\.(?:db|ddb|duckdb)(?:$|\\?)");

    /** What the rules need to know of the worker. */
    public interface Surroundings {
        /** Throws unless SQL may read the files that match this path. */
        void requireReadable(String path);

        /** The same, but the folders of the tenant's tables will do too. */
        void requireAddable(String path);

        /** Whether a name without a folder may match a file in the worker's current one. */
        boolean mayBeFile(String name);

        /** The names of DuckDB's table functions, with those of its extensions and Lakegate's own. */
        Set<String> tableFunctions();

        /** The names of all DuckDB's functions and operators. */
        Set<String> functions();

        boolean isEncrypted();
    }

    /** For SQL that DuckDB will read as it stands, in a stored definition. */
    public Mentions checkStored(String sql) {
        return checkInner(Reach.ofQuery(sql, 0));
    }

    /** For stored SQL that will be translated first. */
    public Mentions checkDeclared(String sql) {
        List<Use> uses = Reach.ofQuery(sql, 0);
        uses.forEach(this::checkUnlessUpkeep);
        return Mentions.of(uses);
    }

    /** For the value of a {@link GuardedArgument}. */
    public Mentions checkValue(GuardedArgument.Meaning meaning, String value) {
        if (meaning == GuardedArgument.Meaning.MESSAGE) {
            CommitMessages.check(value);
        }
        checkFile(meaning, value);
        return checkInner(Reach.ofValue(meaning, value, 1));
    }

    private Mentions checkInner(List<Use> uses) {
        for (Use use : uses) {
            checkUnlessUpkeep(use);
            checkSettings(use);
        }
        return Mentions.of(uses);
    }

    /** Whether it changes the lake, or gives the keys of its files. */
    boolean isPrivileged(String function) {
        return LakeFunctions.CHANGING.contains(function)
                || (function.equals("ducklake_list_files") && worker.isEncrypted());
    }

    /** Inside something else, upkeep would run with no regard for roles, authors or other sessions. */
    void checkUnlessUpkeep(Use use) {
        if (use.kind() == Use.Kind.TABLE_FUNCTION && isPrivileged(use.name())) {
            throw denied("function " + use.name()).withHint("Run it by itself, with CALL or SELECT.");
        }
        check(use);
    }

    void check(Use use) {
        switch (use.kind()) {
            case TABLE, TARGET -> checkTable(use);
            case TABLE_FUNCTION -> checkTableFunction(use);
            case FUNCTION -> checkFunction(use);
        }
    }

    private static void checkFunction(Use use) {
        if (use.kind() == Use.Kind.FUNCTION && EngineFunctions.REFUSED_SCALARS.contains(use.name())) {
            throw denied("function " + use.name());
        }
    }

    private void checkTableFunction(Use use) {
        String name = use.name();
        GuardedArgument argument = GuardedArgument.of(use).orElse(null);
        if (argument == null) {
            if (!EngineFunctions.HARMLESS.contains(name)
                    && !LakeFunctions.CHANGING.contains(name)
                    && worker.tableFunctions().contains(name)) {
                throw denied("function " + name);
            }
        } else if (!argument.isCheckedLater()) {
            argument.constants()
                    .orElseThrow(() -> denied("function %s with a computed argument".formatted(name)))
                    .forEach(value -> checkFile(argument.meaning(), value));
        }
    }

    private void checkFile(GuardedArgument.Meaning meaning, String value) {
        if (meaning == GuardedArgument.Meaning.FILE) {
            worker.requireReadable(value);
        } else if (meaning == GuardedArgument.Meaning.ADDED_FILE) {
            worker.requireAddable(value);
        }
    }

    /** DuckDB takes a name that is no table's for a file's, with its parts joined by dots. */
    private void checkTable(Use use) {
        use.parts().forEach(SandboxRules::checkName);
        if (EngineFunctions.REFUSED_VIEWS.contains(use.name())) {
            throw denied("view " + use.name());
        }
        String path = String.join(".", use.parts());
        if (path.indexOf('.') < 0) {
            return;
        }
        boolean isDatabase = DATABASE_FILE.matcher(path).find();
        boolean isKnownKind = isDatabase || DATA_FILE.matcher(path).find();
        boolean hasFolder = path.indexOf('/') >= 0 || path.indexOf('\\') >= 0;
        if (hasFolder
                ? isKnownKind || path.startsWith("/") || path.contains("://")
                : isKnownKind && worker.mayBeFile(path)) {
            if (isDatabase) {
                throw denied("database file \"%s\"".formatted(path));
            }
            worker.requireReadable(path);
        }
    }

    static void checkTokens(Source source) {
        List<Token> tokens = source.tokens();
        for (int i = 0; i < tokens.size() - 1; i++) {
            Token token = tokens.get(i);
            if (token.isName()
                    || (token.kind() == Token.Kind.STRING && tokens.get(i + 1).is("."))) {
                checkName(token.value());
            }
            String unquoted = unquotedPart(source.text(), token);
            if (!isAscii(unquoted) && UNICODE_SPACE.matcher(unquoted).find()) {
                throw denied("a Unicode space outside quotes")
                        .withHint("Replace it with a plain space.")
                        .at(source.text(), token.start());
            }
        }
    }

    private static String unquotedPart(String text, Token token) {
        if (token.kind() == Token.Kind.STRING && text.charAt(token.start()) == '$') {
            return text.substring(token.start(), text.indexOf('$', token.start() + 1));
        }
        return token.kind() == Token.Kind.WORD ? token.value() : "";
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 127) {
                return false;
            }
        }
        return true;
    }

    static void checkName(String name) {
        if (name.startsWith("__") && HIDDEN_DATABASE.matcher(name).lookingAt()) {
            throw denied("database " + name);
        }
    }

    /**
     * For the text that DuckDB gets. PostgreSQL has a current_setting and a pg_settings too, and only a translation
     * shows whose are meant.
     */
    public static Mentions checkTranslated(Source source) {
        List<Use> uses = Reach.of(source);
        for (Use use : uses) {
            checkFunction(use);
            checkSettings(use);
        }
        return Mentions.of(uses);
    }

    /** A quick test. If it fails, {@link #checkTranslated} finds nothing that the client's text did not show. */
    public static boolean mayReadSettings(String sql) {
        for (int at = sql.indexOf('_'); at >= 0; at = sql.indexOf('_', at + 1)) {
            if (sql.regionMatches(true, at + 1, "setting", 0, 7)) {
                return true;
            }
        }
        return false;
    }

    private static void checkSettings(Use use) {
        if (use.kind() == Use.Kind.TABLE && use.name().equals("pg_settings")) {
            throw denied("DuckDB's view pg_settings");
        }
        if (use.kind() == Use.Kind.FUNCTION && use.name().equals("current_setting") && !isAlias(use)) {
            List<Token> tokens = use.source().tokens();
            Token name = tokens.get(use.open() + 1);
            if (name.kind() != Token.Kind.STRING
                    || !tokens.get(use.open() + 2).is(")")
                    || !EngineFunctions.SETTINGS.contains(Lexer.fold(name.value()))) {
                throw denied("this setting of DuckDB's")
                        .withHint("DuckDB's current_setting takes a constant, such as 'TimeZone' or 'threads'.");
            }
        }
    }

    /** Only the name of a table is followed by a list of columns. A macro's body also comes after AS. */
    private static boolean isAlias(Use use) {
        List<Token> tokens = use.source().tokens();
        boolean defines = tokens.getFirst().is("create") || tokens.getFirst().is("explain");
        return use.open() > 2 && tokens.get(use.open() - 2).is("as") && !defines;
    }

    /** Whether it only selects constants and parameters, as a pool's test of a connection does. */
    public static boolean namesNothing(Source source) {
        List<Token> tokens = source.tokens();
        for (int i = 1; i < tokens.size(); i++) {
            Token token = tokens.get(i);
            boolean isLabel = token.isName() && tokens.get(i - 1).is("as");
            boolean plain = switch (token.kind()) {
                case NUMBER, STRING, PARAMETER, END -> true;
                default -> token.is(",") || token.is("as") || isLabel;
            };
            if (!plain) {
                return false;
            }
        }
        return tokens.getFirst().is("select");
    }

    boolean isBuiltIn(String function) {
        return worker.functions().contains(function);
    }

    static SqlException denied(String what) {
        return SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for " + what);
    }
}
