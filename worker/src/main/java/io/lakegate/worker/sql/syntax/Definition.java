package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.lex.TokenCursor;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A statement about tables, views or schemas. */
public sealed interface Definition {
    /** A name as written, and where. */
    record Name(List<String> parts, int at) {
        static Name read(TokenCursor in) {
            int at = in.peek().start();
            return new Name(in.qualifiedName(), at);
        }

        /** One of a single part. */
        static Name simple(TokenCursor in) {
            return new Name(List.of(in.name()), in.previous().start());
        }

        /** The name of what this one is a part of, such as a column's table. */
        public Name parent() {
            return new Name(parts.subList(0, parts.size() - 1), at);
        }

        public String last() {
            return parts.getLast();
        }

        public String spelling() {
            return String.join(".", parts);
        }
    }

    /** What comes before a new relation's columns or query. */
    record Head(
            Name name, boolean temporary, boolean unlogged, boolean orReplace, boolean ifNotExists, Options options) {
        public static Head of(Name name) {
            return new Head(name, false, false, false, false, Options.NONE);
        }

        Head with(Options changed) {
            return new Head(name, temporary, unlogged, orReplace, ifNotExists, changed);
        }
    }

    /**
     * @param onCommit null if there is no such clause
     * @param layout DuckDB's clauses PARTITIONED BY and SORTED BY
     */
    record Options(
            @Nullable OnCommit onCommit,
            List<NoOpNotice> notices,
            List<Span> layout,
            Map<Access.ViewOption, Boolean> ofView) {
        static final Options NONE = new Options(null, List.of(), List.of(), Map.of());

        Options with(Access.ViewOption option) {
            Map<Access.ViewOption, Boolean> all = new HashMap<>(ofView);
            all.put(option, true);
            return new Options(onCommit, notices, layout, all);
        }
    }

    record Column(
            Name name,
            TypeName type,
            boolean notNull,
            @Nullable Default fallback,
            List<ConstraintSyntax> constraints,
            SequenceSyntax.@Nullable Generated generated,
            Expression.@Nullable Part generation) {}

    record Default(Expression value, String text) {}

    /** The constraints include those of the columns. */
    record CreateTable(Head head, List<Column> columns, List<ConstraintSyntax> constraints) implements Definition {}

    /** The object is "table", "view" or "materialized view". */
    record CreateFromQuery(Head head, String object, List<String> columns, Source query, boolean withData)
            implements Definition {}

    /** A view that may name itself. */
    record CreateRecursiveView(Head head, List<String> columns, Source query) implements Definition {}

    /** A CREATE TABLE that has LIKE among its elements. */
    record CreateLike(Head head, List<Like> likes) implements Definition {}

    /** @param including the options, such as "defaults" */
    record Like(Name table, Set<String> including, Span span) {}

    record Refresh(Name name, boolean concurrently, boolean withData) implements Definition {}

    record RenameSchema(Name name, String to) implements Definition {}

    /** A statement with nothing to do in a lake. What it names must exist all the same. */
    record NoOp(NoOpNotice notice, List<Subject> subjects) implements Definition {}

    /** The object is "relation", "schema" or "database". */
    record Subject(String object, Name name, List<String> columns) {}

    /** Tells the client what was not done. */
    record NoOpNotice(SqlState state, String message) {
        static NoOpNotice noEffect(String what, String reason) {
            return new NoOpNotice(SqlState.SUCCESSFUL_COMPLETION, what + " has no effect: " + reason);
        }
    }

    record CreateSchema(@Nullable Name name, boolean ifNotExists, AccessStatement.@Nullable Who owner)
            implements Definition {}

    record OfAccess(AccessStatement statement) implements Definition {}

    /** The object is "table", "view", "materialized view" or "schema". */
    record Drop(String object, List<Name> names, boolean ifExists, boolean cascade) implements Definition {}

    record Alter(String object, Name name, boolean ifExists, List<Action> actions) implements Definition {}

    /** The object may also be "column". */
    record Comment(String object, Name name, @Nullable String text) implements Definition {}

    record CreateSequence(Head head, List<SequenceSyntax.Option> options) implements Definition {}

    record AlterSequence(Name name, boolean ifExists, List<SequenceSyntax.Option> options) implements Definition {}

    /** The object is "type" or "domain". */
    record OfType(String object, Name name, TypeStatement statement) implements Definition {}

    record OfIndex(IndexStatement statement) implements Definition {}

    record Truncate(List<Name> names, boolean restart, boolean cascade) implements Definition {}

    sealed interface Action {
        /** The actions of one statement are carried out in this order. */
        enum Pass {
            DROP,
            TYPE,
            ADD_COLUMN,
            OTHER,
            REFERENCE
        }

        default Pass pass() {
            return switch (this) {
                case DropColumn _ -> Pass.DROP;
                case SetDefault set when set.fallback() == null -> Pass.DROP;
                case SetNotNull set when !set.notNull() -> Pass.DROP;
                case ChangeIdentity action
                when action.change() instanceof SequenceSyntax.IdentityChange.Drop -> Pass.DROP;
                case SetType _ -> Pass.TYPE;
                case AddColumn _ -> Pass.ADD_COLUMN;
                case OfConstraint action -> action.change().pass();
                default -> Pass.OTHER;
            };
        }

        record Rename(String to) implements Action {}

        record OfConstraint(ConstraintSyntax.Change change) implements Action {}

        record ChangeIdentity(String column, SequenceSyntax.IdentityChange change) implements Action {}

        record SetSchema(String to) implements Action {}

        record OwnerTo(AccessStatement.Who role) implements Action {}

        /** @param forcing whether it says FORCE or NO FORCE, and not ENABLE or DISABLE */
        record SetRowSecurity(boolean forcing, boolean on) implements Action {}

        record SetViewOptions(Map<Access.ViewOption, Boolean> options) implements Action {}

        record SetLogged(boolean logged) implements Action {}

        /** With no notice, what it asks for is so already. */
        record NoOp(@Nullable NoOpNotice notice, List<String> columns) implements Action {}

        record RenameColumn(String column, String to) implements Action {}

        record AddColumn(Column column, boolean ifNotExists) implements Action {}

        record DropColumn(String column, boolean ifExists, boolean cascade) implements Action {}

        record SetType(
                String column, TypeName type, @Nullable Expression using) implements Action {}

        /** Makes room in a plain numeric column. */
        record ReserveDigits(String column, int whole, int fraction) implements Action {}

        record SetDefault(String column, @Nullable Default fallback) implements Action {}

        record SetNotNull(String column, boolean notNull) implements Action {}

        /** One of DuckDB's own, such as SET PARTITIONED BY. */
        record Other(Span words) implements Action {}
    }
}
