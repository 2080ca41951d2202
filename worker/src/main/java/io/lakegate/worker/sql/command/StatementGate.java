package io.lakegate.worker.sql.command;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Refuses the statements that would break a worker for its other sessions, or get round a role or the files rules. */
public final class StatementGate {
    private static final String ONE_LAKE = "A session has its tenant's lake and no other database.";
    private static final String EXTENSIONS = "The server loads the extensions that a tenant needs.";
    private static final String FILES = "Use COPY, with a place that is listed under the tenant's \"files\".";

    /** Hints, by a statement's first word or two. */
    private static final Map<String, String> REFUSED = Map.ofEntries(
            Map.entry("attach", ONE_LAKE),
            Map.entry("detach", ONE_LAKE),
            Map.entry("pragma copy_database", ONE_LAKE),
            Map.entry("export", FILES),
            Map.entry("import", FILES),
            Map.entry("pragma import_database", FILES),
            Map.entry("install", EXTENSIONS),
            Map.entry("force install", EXTENSIONS),
            Map.entry("load", EXTENSIONS));

    /** With ANALYZE, DuckDB would run any other statement too, behind the session's back. */
    private static final Set<String> EXPLAINABLE = Set.of("insert", "update", "delete", "merge", "create", "call");

    /** The list of secrets hides keys, but not a proxy's password. */
    private static final Set<String> INTERNAL_FUNCTIONS = Set.of("ducklake_commit", "copy_dir", "duckdb_secrets");

    private final String role;
    private final boolean hasDelta;

    public StatementGate(String role, boolean hasDelta) {
        this.role = role;
        this.hasDelta = hasDelta;
    }

    public void check(Command command) {
        switch (command) {
            case Command.Engine engine -> check(engine.source());
            case Command.CopyOut copy -> checkCopied(copy.query());
            case Command.CopyToFile copy -> checkCopied(copy.query());
            case Command.Call call -> call.arguments().forEach(argument -> checkFunctions(argument.value(), false));
            case Command.Declare declare -> checkCopied(declare.query());
            case Command.Execute execute ->
                execute.arguments().forEach(argument -> checkFunctions(argument.value(), false));
            default -> {}
        }
    }

    private void checkCopied(Command.Engine query) {
        check(query.source());
        checkFunctions(query.source(), false);
    }

    private void check(Source source) {
        StatementHead head = StatementHead.of(source);
        TokenCursor in = new TokenCursor(source);
        in.moveTo(head.verbIndex());
        for (String words :
                List.of(head.verb(), head.verb() + " " + Lexer.fold(in.peek(1).value()))) {
            String hint = REFUSED.get(words);
            if (hint != null) {
                throw denied(words.toUpperCase(Locale.ROOT)).withHint(hint);
            }
        }
        if (in.at("update", "extensions") && !in.skipTo(Set.of("set"))) {
            throw denied("UPDATE EXTENSIONS").withHint(EXTENSIONS);
        }
        if (head.object().equals("secret")) {
            throw denied("secrets").withHint("Credentials belong in the server's configuration.");
        }
        if (head.start() > 0 && !head.isQuery() && !EXPLAINABLE.contains(head.verb())) {
            throw denied("EXPLAIN of " + head.verb().toUpperCase(Locale.ROOT));
        }
        if (hasDelta && isInDelta(head)) {
            throw denied("schema delta").withDetail("It shows the tenant's Delta tables, which are read-only.");
        }
        checkFunctions(
                source, head.start() == 0 && (head.isQuery() || head.verb().equals("call")));
    }

    private static boolean isInDelta(StatementHead head) {
        return head.target().size() > (head.object().equals("schema") ? 0 : 1)
                && head.target().getFirst().equalsIgnoreCase("delta");
    }

    /** Inside a view, a macro or a write, maintenance would run with no regard for roles or for other sessions. */
    private void checkFunctions(Source source, boolean standsAlone) {
        LakeFunctions.firstCall(source, INTERNAL_FUNCTIONS).ifPresent(name -> {
            throw denied("function " + name);
        });
        LakeFunctions.firstCall(source, LakeFunctions.MAINTENANCE)
                .or(() -> LakeFunctions.firstCall(source, LakeFunctions.ADDING_FILES))
                .ifPresent(name -> {
                    if (!role.equals("owner")) {
                        throw denied("function " + name)
                                .withDetail("It needs the role owner, and your role in this tenant is " + role + ".");
                    }
                    if (!standsAlone) {
                        throw new SqlException(
                                        SqlState.FEATURE_NOT_SUPPORTED, name + " cannot be part of another statement")
                                .withHint("Run it by itself, with CALL or SELECT.");
                    }
                });
    }

    private static SqlException denied(String what) {
        return new SqlException(SqlState.INSUFFICIENT_PRIVILEGE, "permission denied for " + what);
    }
}
