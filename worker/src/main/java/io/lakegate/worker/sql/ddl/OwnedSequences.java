package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Identity;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.declared.Sequence.Owner;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Generated;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Word;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** Gives columns their sequences, and keeps those with their table. */
record OwnedSequences(DdlContext ddl) {
    /** For a new table. A plain DuckDB, or OR REPLACE, may have dropped one of its name and left the sequences. */
    void created(QualifiedName table, List<Definition.Column> columns) {
        new SequenceDrops(ddl).orphaned(of(table), table);
        columns.forEach(column -> added(table, column));
    }

    /** Adds a stage, which must come after the column exists and before it is filled. */
    void added(QualifiedName target, Definition.Column column) {
        Generated generated = column.generated();
        if (generated == null) {
            return;
        }
        String name = column.name().last();
        String conflict = generated.conflict();
        if (column.fallback() != null) {
            conflict = generated.identity() == Identity.NONE
                    ? "multiple default values specified"
                    : "both default and identity specified";
        }
        if (conflict != null) {
            throw SqlState.SYNTAX_ERROR.error("%s for column \"%s\" of table \"%s\"", conflict, name, target.name());
        }
        ddl.then(target, (next, table) -> new OwnedSequences(next).attach(table, table.requireColumn(name), generated));
    }

    void attach(Relation table, Attribute column, Generated generated) {
        SequenceOptions given = new SequenceOptions(ddl.context(), generated.options(), column.type());
        QualifiedName target = given.name(Word.SEQUENCE_NAME)
                .map(name -> beside(table, name))
                .orElseGet(() -> freeName(table, column.name()));
        Identity identity = generated.identity();
        new SequenceDefinitions(ddl)
                .create(target, given, new Owner(table.name(), column.name(), identity != Identity.NONE));
        if (identity == Identity.NONE) {
            String next = SequenceNames.serialDefault(target.schema(), target.name());
            ddl.redeclare(table, column.name(), was -> was.withDefault(next));
        } else {
            ddl.redeclare(table, column.name(), was -> was.withIdentity(identity));
        }
    }

    /** LIKE ... INCLUDING IDENTITY. Adds a stage for each identity column of the model. */
    void copyIdentities(Relation model, QualifiedName target) {
        for (Attribute column : model.columns()) {
            ddl.sequences().identityOf(model, column.name()).ifPresent(sequence -> {
                Sequence.Options options = Sequences.definition(sequence).options();
                ddl.then(target, (next, table) -> {
                    QualifiedName name = new OwnedSequences(next).freeName(table, column.name());
                    Owner owner = new Owner(table.name(), column.name(), true);
                    new SequenceDefinitions(next).create(name, options, options.start(), owner);
                    next.redeclare(table, column.name(), was -> was.withIdentity(column.identity()));
                });
            });
        }
    }

    private QualifiedName beside(Relation table, Definition.Name name) {
        if (name.parts().size() > 1
                && ddl.catalog().namespace(name.parent().last()).stream()
                        .noneMatch(schema -> schema.name().equals(table.schema()))) {
            throw SequenceDefinitions.inOtherSchema();
        }
        return ddl.qualify(table).named(name.last());
    }

    private QualifiedName freeName(Relation table, String column) {
        QualifiedName target = ddl.qualify(table);
        Predicate<String> taken = name -> ddl.occupant(target.named(name)).isPresent();
        return target.named(ConstraintNames.choose(table.name(), List.of(column), "seq", taken));
    }

    private List<Relation> of(QualifiedName table) {
        return ddl.sequences().ownedBy(table.schema(), table.name());
    }

    /** The table has got another name or schema. Call it after adding the steps and stages that do that. */
    void moved(QualifiedName from, QualifiedName to) {
        for (Relation owned : of(from)) {
            Sequence before = Sequences.definition(owned);
            Owner owner = Objects.requireNonNull(before.owner());
            Sequence after = before.ownedBy(new Owner(to.name(), owner.column(), owner.identity()));
            if (to.schema().equals(from.schema())) {
                new SequenceDefinitions(ddl).keep(owned, after);
            } else {
                ddl.then(next -> new SequenceDefinitions(next).move(owned, to.named(owned.name()), after));
            }
        }
    }

    void renamedColumn(Relation table, String from, String to) {
        for (Relation owned : ddl.sequences().ownedBy(table, from)) {
            Sequence sequence = Sequences.definition(owned);
            new SequenceDefinitions(ddl)
                    .keep(owned, sequence.ownedBy(new Owner(table.name(), to, sequence.isIdentity())));
        }
    }

    /** TRUNCATE ... RESTART IDENTITY. */
    void restart(Relation table) {
        for (Relation owned : of(ddl.qualify(table))) {
            new SequenceDefinitions(ddl).keep(owned, Sequences.definition(owned).restarted());
        }
    }
}
