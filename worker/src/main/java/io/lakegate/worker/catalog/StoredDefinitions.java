package io.lakegate.worker.catalog;

import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.lake.Metadata;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.gate.Mentions;
import io.lakegate.worker.sql.gate.SandboxRules;
import io.lakegate.worker.sql.gate.UnsafeDefinitions;
import io.lakegate.worker.sql.gate.UnsafeDefinitions.Kind;
import io.lakegate.worker.sql.gate.UnsafeDefinitions.Stored;
import io.lakegate.worker.sql.lex.Lexer;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Puts the SQL that a lake holds through the gate. In a lake with no fault, each definition is read just once. */
final class StoredDefinitions {
    private static final String DEFINITIONS = """
            SELECT kind, name, sql, coalesce(ended > $2, true) FROM (
                SELECT if(schema_id IN (SELECT schema_id FROM {schema} WHERE schema_name = '_lakegate'),
                          'RECORD', 'VIEW') AS kind,
                       view_name AS name, sql, begin_snapshot AS born, end_snapshot AS ended
                FROM {view} WHERE begin_snapshot > $1
                UNION ALL
                SELECT 'MACRO', macro_name, sql, begin_snapshot, end_snapshot
                FROM {macro} JOIN {macro_impl} USING (macro_id)
                WHERE begin_snapshot > $1
                UNION ALL
                SELECT 'DEFAULT', table_name, default_value, c.begin_snapshot, least(c.end_snapshot, t.end_snapshot)
                FROM {column} c JOIN {table} t USING (table_id)
                WHERE c.begin_snapshot > $1 AND default_value_type = 'expression')
            WHERE born <= $2""";

    private final Metadata metadata;
    private final SandboxRules rules;

    /** No definition that began up to this snapshot has a fault. */
    private long soundUntil = -1;

    StoredDefinitions(Metadata metadata, SandboxRules rules) {
        this.metadata = metadata;
        this.rules = rules;
    }

    synchronized UnsafeDefinitions at(long snapshot) {
        if (snapshot > soundUntil && read(soundUntil, snapshot).stream().anyMatch(stored -> stored.fault() != null)) {
            return UnsafeDefinitions.of(read(-1, snapshot), rules);
        }
        soundUntil = Math.max(soundUntil, snapshot);
        return UnsafeDefinitions.NONE;
    }

    private List<Stored> read(long after, long snapshot) {
        return metadata.query(DEFINITIONS, number(after), number(snapshot)).stream()
                .flatMap(row -> examine(
                        Kind.valueOf(row.text(0)),
                        Lexer.fold(row.text(1)),
                        row.text(2).replace("{DUCKLAKE_CATALOG}", metadata.alias()),
                        row.isTrue(3)))
                .toList();
    }

    private Stream<Stored> examine(Kind kind, String name, String sql, boolean isCurrent) {
        if (kind != Kind.RECORD) {
            return Stream.of(examined(kind, name, sql, isCurrent));
        }
        Declarations record = Declarations.parse(sql);
        String subject = name.substring(name.indexOf('.') + 1);
        Stream<Stored> declared = record.fault() != null && name.contains(".")
                ? Stream.of(new Stored(kind, subject, isCurrent, Mentions.NONE, record.fault()))
                : declaredSql(record).map(text -> examined(Kind.DECLARATION, subject, text, isCurrent));
        return Stream.concat(Stream.of(examined(Kind.VIEW, name, sql, isCurrent)), declared);
    }

    private static Stream<String> declaredSql(Declarations declared) {
        return Stream.of(
                        Stream.of(declared.query()),
                        declared.columns().values().stream().map(Declarations.Column::defaultText),
                        declared.constraints().stream().map(Constraint::condition),
                        declared.constraints().stream()
                                .flatMap(constraint -> constraint.parts().stream())
                                .filter(part -> part.column() == null)
                                .map(Constraint.Part::expression))
                .<String>flatMap(texts -> texts)
                .filter(Objects::nonNull);
    }

    private Stored examined(Kind kind, String name, String sql, boolean isCurrent) {
        try {
            Mentions mentions = kind == Kind.DECLARATION ? rules.checkDeclared(sql) : rules.checkStored(sql);
            String fault = kind == Kind.MACRO
                    ? UnsafeDefinitions.faultOfMacroName(name).orElse(null)
                    : null;
            return new Stored(kind, name, isCurrent, mentions, fault);
        } catch (SqlException e) {
            return new Stored(kind, name, isCurrent, Mentions.NONE, e.getMessage());
        }
    }
}
