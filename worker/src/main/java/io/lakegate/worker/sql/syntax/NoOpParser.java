package io.lakegate.worker.sql.syntax;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.OnCommit;
import io.lakegate.worker.sql.lex.TokenCursor;
import io.lakegate.worker.sql.syntax.Definition.Action;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.Definition.NoOpNotice;
import io.lakegate.worker.sql.syntax.Definition.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the statements, clauses and actions that have no meaning in a lake, and says what each leaves undone. */
record NoOpParser(TokenCursor in) {
    private static final String FILES = "a lake keeps its tables in Parquet files";
    private static final NoOpNotice TABLESPACE = NoOpNotice.noEffect("TABLESPACE", FILES);
    private static final NoOpNotice CLUSTER = NoOpNotice.noEffect("CLUSTER", "use ALTER TABLE ... SET SORTED BY");
    private static final Set<String> FLAGS = Set.of("full", "freeze", "verbose", "analyze", "analyse");

    Optional<Definition> statement() {
        if (in.accept("vacuum")) {
            return upkeep(NoOpNotice.noEffect("VACUUM", "CHECKPOINT merges files and frees space"));
        }
        if (in.acceptWord(Set.of("analyze", "analyse"))) {
            return upkeep(NoOpNotice.noEffect("ANALYZE", "every write keeps the statistics current"));
        }
        if (in.accept("reindex")) {
            return reindex();
        }
        return in.accept("cluster") ? cluster() : Optional.empty();
    }

    private static Optional<Definition> noOp(NoOpNotice notice, List<Subject> subjects) {
        return Optional.of(new Definition.NoOp(notice, subjects));
    }

    private Subject subject(String object) {
        return new Subject(object, Name.read(in), in.optionalNameList());
    }

    private List<Subject> subjects(String object) {
        return in.separated(",", () -> subject(object));
    }

    private void flags() {
        while (in.at("(") || in.atWord(FLAGS)) {
            in.skip();
        }
    }

    private Optional<Definition> upkeep(NoOpNotice notice) {
        flags();
        return noOp(notice, in.atEnd() ? List.of() : subjects("relation"));
    }

    private Optional<Definition> reindex() {
        flags();
        String object = switch (in.expectWord(Set.of("index", "table", "schema", "database", "system"))) {
            case "index", "table" -> "relation";
            case "schema" -> "schema";
            default -> "database";
        };
        in.accept("concurrently");
        return noOp(NoOpNotice.noEffect("REINDEX", "indexes are recorded, not built"), List.of(subject(object)));
    }

    private Optional<Definition> cluster() {
        flags();
        List<Subject> subjects = in.atEnd() ? List.of() : List.of(subject("relation"));
        if (in.accept("on")) {
            subjects = List.of(subject("relation"));
        } else if (in.accept("using")) {
            in.name();
        }
        return noOp(CLUSTER, subjects);
    }

    /** The clauses that follow a new relation's columns. */
    Definition.Options options() {
        List<NoOpNotice> notices = new ArrayList<>();
        OnCommit onCommit = null;
        Map<Access.ViewOption, Boolean> ofView = Map.of();
        List<Span> layout = new ArrayList<>(DefinitionParser.layout(in));
        if (in.accept("using")) {
            accessMethod();
        }
        if (!in.accept("without", "oids") && in.accept("with")) {
            AccessParser access = new AccessParser(in);
            if (access.namesViewOption(0)) {
                ofView = access.viewOptions(true);
            } else {
                notices.add(parameters());
            }
        }
        if (in.accept("on", "commit")) {
            onCommit = in.accept("drop") ? OnCommit.DROP : in.accept("delete", "rows") ? OnCommit.DELETE_ROWS : null;
            if (onCommit == null) {
                in.expect("preserve", "rows");
                onCommit = OnCommit.PRESERVE_ROWS;
            }
        }
        if (in.accept("tablespace")) {
            in.name();
            notices.add(TABLESPACE);
        }
        layout.addAll(DefinitionParser.layout(in));
        return new Definition.Options(onCommit, notices, layout, ofView);
    }

    private void accessMethod() {
        String name = in.name();
        if (!name.equals("heap")) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, "access method", name);
        }
    }

    private NoOpNotice parameters() {
        List<String> names = in.enclosed(() -> {
            String name = String.join(".", in.qualifiedName());
            if (in.accept("=")) {
                in.accept("-");
                in.next();
            }
            return name;
        });
        return NoOpNotice.noEffect("the parameter " + String.join(", ", names), FILES);
    }

    /** An action of ALTER TABLE. */
    Optional<Action> action() {
        boolean enables = in.accept("enable", "trigger", "all");
        if (enables || in.accept("disable", "trigger", "all")) {
            return Optional.of(new Action.OfConstraint(new ConstraintSyntax.Change.EnableTriggers(enables)));
        }
        if (in.accept("set", "access", "method")) {
            accessMethod();
            return Optional.of(new Action.NoOp(null, List.of()));
        }
        if (in.accept("set", "without", "oids") || in.accept("set", "without", "cluster")) {
            return Optional.of(new Action.NoOp(null, List.of()));
        }
        return notice().map(notice -> new Action.NoOp(notice, List.of()));
    }

    private Optional<NoOpNotice> notice() {
        if (in.accept("set", "tablespace")) {
            return named(TABLESPACE);
        }
        if (in.accept("cluster", "on")) {
            return named(CLUSTER);
        }
        if (in.accept("replica", "identity")) {
            in.accept("using", "index");
            return named(NoOpNotice.noEffect("REPLICA IDENTITY", "a lake has no logical replication"));
        }
        if (in.acceptWord(Set.of("enable", "disable"))) {
            return Optional.of(trigger());
        }
        if (in.at("set", "(") || in.at("reset", "(")) {
            in.next();
            return Optional.of(parameters());
        }
        return Optional.empty();
    }

    private Optional<NoOpNotice> named(NoOpNotice notice) {
        in.name();
        return Optional.of(notice);
    }

    private NoOpNotice trigger() {
        String verb = in.previous().value().toUpperCase(Locale.ROOT);
        in.acceptWord(Set.of("replica", "always"));
        String object = in.expectWord(Set.of("trigger", "rule"));
        if (!in.acceptWord(Set.of("all", "user"))) {
            throw SqlException.missing(SqlState.UNDEFINED_OBJECT, object, in.name());
        }
        return NoOpNotice.noEffect(verb + " TRIGGER", "a lake has no triggers");
    }

    /** What follows ALTER COLUMN and its name. */
    Optional<Action> columnAction(String column) {
        NoOpNotice notice;
        if (in.at("set", "(") || in.at("reset", "(")) {
            in.next();
            notice = parameters();
        } else if (in.accept("set", "statistics") || in.accept("set", "storage") || in.accept("set", "compression")) {
            notice = NoOpNotice.noEffect("SET " + in.previous().value().toUpperCase(Locale.ROOT), FILES);
            in.accept("-");
            in.next();
        } else {
            return Optional.empty();
        }
        return Optional.of(new Action.NoOp(notice, List.of(column)));
    }
}
