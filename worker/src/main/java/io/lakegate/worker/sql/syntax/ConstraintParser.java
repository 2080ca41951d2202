package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Change;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.IndexClauses;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Marks;
import io.lakegate.worker.sql.syntax.ConstraintSyntax.Rules;
import io.lakegate.worker.sql.syntax.Definition.Name;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads the constraints of columns and tables, and what ALTER TABLE does to them. */
record ConstraintParser(TokenCursor in) {
    private static final Set<String> OF_COLUMN = Set.of("primary", "unique", "check", "references");
    private static final Set<String> OF_TABLE = Set.of("constraint", "primary", "unique", "check", "foreign");
    private static final List<String> ACTIONS = List.of("no action", "restrict", "cascade", "set null", "set default");
    private static final List<String> MARKS = List.of(
            "deferrable", "not deferrable", "initially deferred", "initially immediate", "not valid", "no inherit");

    /** A column may be named exclude. */
    boolean atTableConstraint() {
        return in.atWord(OF_TABLE) || in.at("exclude", "using") || in.at("exclude", "(");
    }

    /** CONSTRAINT and a name may also come before NOT NULL or DEFAULT, where they mean nothing. */
    boolean atColumnConstraint() {
        return in.peek(in.at("constraint") ? 2 : 0).isWord(OF_COLUMN);
    }

    /** @param column the one that it is written after, or null for a table's constraint */
    ConstraintSyntax constraint(@Nullable String column) {
        int at = in.peek().start();
        String name = in.accept("constraint") ? in.name() : null;
        if (in.at("exclude")) {
            throw refusal("EXCLUDE constraints are not supported");
        }
        if (in.accept("check", "(")) {
            Expression.Part condition = in.followedBy(new Parser(in).part(), ")");
            return new ConstraintSyntax.Check(name, condition, marks("CHECK"), at);
        }
        if (in.at("primary") || in.at("unique")) {
            return key(name, column, at);
        }
        if (column == null) {
            in.expect("foreign", "key");
        }
        List<String> columns = in.followedBy(column == null ? in.nameList() : List.of(column), "references");
        Name table = Name.read(in);
        List<String> referenced = in.optionalNameList();
        return new ConstraintSyntax.Foreign(name, columns, table, referenced, rules(), marks("FOREIGN KEY"), at);
    }

    private ConstraintSyntax key(@Nullable String name, @Nullable String column, int at) {
        boolean primary = in.accept("primary", "key");
        if (!primary) {
            in.expect("unique");
        }
        boolean nullsNotDistinct = !primary && nullsNotDistinct();
        String adopted = column == null && in.accept("using", "index") ? in.name() : null;
        List<String> columns = column != null ? List.of(column) : adopted == null ? in.nameList() : List.of();
        IndexClauses clauses = new IndexClauses(included(), nullsNotDistinct, options("with"));
        if (in.accept("using", "index")) {
            tablespace();
        }
        return new ConstraintSyntax.Key(
                name, primary, columns, clauses, adopted, marks(primary ? "PRIMARY KEY" : "UNIQUE"), at);
    }

    boolean nullsNotDistinct() {
        return !in.accept("nulls", "distinct") && in.accept("nulls", "not", "distinct");
    }

    List<String> included() {
        return in.accept("include") ? in.nameList() : List.of();
    }

    /** Storage parameters after this word, each as name=value. */
    List<String> options(String word) {
        return in.at(word, "(") && in.accept(word) ? in.enclosed(this::option) : List.of();
    }

    private String option() {
        return in.name() + "=" + (in.accept("=") ? in.next().value() : "true");
    }

    void tablespace() {
        if (in.accept("tablespace") && !in.name().equals("pg_default")) {
            throw SqlException.missing(
                    SqlState.UNDEFINED_OBJECT, "tablespace", in.previous().value());
        }
    }

    private Rules rules() {
        if (in.at("match", "partial")) {
            throw refusal("MATCH PARTIAL not yet implemented");
        }
        boolean matchFull = !in.accept("match", "simple") && in.accept("match", "full");
        String onUpdate = in.accept("on", "update") ? action() : null;
        String onDelete = in.accept("on", "delete") ? action() : "NO ACTION";
        List<String> cleared = onDelete.startsWith("SET") ? in.optionalNameList() : List.of();
        if (onUpdate == null) {
            onUpdate = in.accept("on", "update") ? action() : "NO ACTION";
        }
        return new Rules(matchFull, onUpdate, onDelete, cleared);
    }

    private String action() {
        return accept(ACTIONS).orElseThrow(in::syntaxError).toUpperCase(Locale.ROOT);
    }

    private Marks marks(String kind) {
        Set<String> seen = new HashSet<>();
        for (Optional<String> mark = accept(MARKS); mark.isPresent(); mark = accept(MARKS)) {
            seen.add(mark.get());
        }
        boolean deferred = seen.contains("initially deferred");
        boolean deferrable = deferred || seen.contains("deferrable");
        if (deferrable && seen.contains("not deferrable")) {
            throw SqlState.INVALID_TABLE_DEFINITION.error("conflicting constraint properties");
        }
        Marks marks = new Marks(deferrable, deferred, seen.contains("not valid"), seen.contains("no inherit"));
        boolean isCheck = kind.equals("CHECK");
        boolean isKey = !isCheck && !kind.equals("FOREIGN KEY");
        refuseIf(isCheck && marks.deferrable(), kind, "DEFERRABLE");
        refuseIf(isKey && marks.notValid(), kind, "NOT VALID");
        refuseIf(!isCheck && marks.noInherit(), kind, "NO INHERIT");
        return marks;
    }

    /** Passes whichever of these phrases comes next. */
    private Optional<String> accept(List<String> phrases) {
        return phrases.stream()
                .filter(phrase -> in.accept(phrase.split(" ", -1)))
                .findFirst();
    }

    private void refuseIf(boolean marked, String kind, String mark) {
        if (marked) {
            throw refusal("%s constraints cannot be marked %s".formatted(kind, mark));
        }
    }

    /** Empty, with nothing read, if the action of ALTER TABLE is about something else. */
    Optional<Change> change() {
        int start = in.index();
        if (in.accept("add") && atTableConstraint()) {
            return Optional.of(new Change.Add(constraint(null)));
        }
        in.moveTo(start);
        if (in.accept("drop", "constraint")) {
            boolean ifExists = in.accept("if", "exists");
            return Optional.of(new Change.Drop(in.name(), ifExists, DefinitionParser.cascade(in)));
        }
        if (in.accept("rename", "constraint")) {
            return Optional.of(new Change.Rename(in.followedBy(in.name(), "to"), in.name()));
        }
        if (in.accept("alter", "constraint")) {
            return Optional.of(new Change.Retime(in.name(), marks("FOREIGN KEY")));
        }
        return in.accept("validate", "constraint") ? Optional.of(new Change.Validate(in.name())) : Optional.empty();
    }

    SqlException refusal(String message) {
        return in.error(SqlState.FEATURE_NOT_SUPPORTED, message);
    }
}
