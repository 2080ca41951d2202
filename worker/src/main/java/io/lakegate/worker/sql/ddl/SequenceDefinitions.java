package io.lakegate.worker.sql.ddl;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.builtin.system.SequenceNames;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.ObjectKind;
import io.lakegate.worker.sql.declared.Sequence;
import io.lakegate.worker.sql.declared.Sequence.Options;
import io.lakegate.worker.sql.declared.Sequence.Owner;
import io.lakegate.worker.sql.declared.Sequence.Series;
import io.lakegate.worker.sql.declared.SequenceIds;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.Keywords;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Option;
import io.lakegate.worker.sql.syntax.SequenceSyntax.Word;
import io.lakegate.worker.sql.types.SqlType;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** CREATE and ALTER SEQUENCE. A sequence is a view with no rows, which holds its name, and a record of its options. */
record SequenceDefinitions(DdlContext ddl) {
    private static final Sql COLUMNS = Sql.of(
            "SELECT NULL::BIGINT AS last_value, NULL::BIGINT AS log_cnt, NULL::BOOLEAN AS is_called WHERE false");

    private static final Declarations NOT_NULL = Declarations.NONE
            .with("last_value", Declarations.Column.NONE.withNotNull(true))
            .with("log_cnt", Declarations.Column.NONE.withNotNull(true))
            .with("is_called", Declarations.Column.NONE.withNotNull(true));

    static final String UNLOGGED = "UNLOGGED has no effect: every sequence of a lake is durable";

    void create(Definition.CreateSequence create) {
        Definition.Head head = create.head();
        QualifiedName target = ddl.nameFor(head, head.temporary());
        if (ddl.occupant(target).isPresent()) {
            ddl.script().skip(head.ifNotExists(), SqlState.DUPLICATE_TABLE, DdlContext.taken(target.name()));
            return;
        }
        if (head.unlogged()) {
            ddl.script().notice(UNLOGGED);
        }
        SequenceOptions given = unnamed(new SequenceOptions(ddl.context(), create.options(), null));
        Owner owner =
                given.name(Word.OWNED_BY).flatMap(name -> owner(name, target)).orElse(null);
        create(target, given, owner);
    }

    void create(QualifiedName target, SequenceOptions given, @Nullable Owner owner) {
        Options options = given.over(null);
        create(target, options, given.restart(options).orElse(options.start()), owner);
    }

    void create(QualifiedName target, Options options, long first, @Nullable Owner owner) {
        UUID id = SequenceIds.next(target.sql().text());
        // A column's sequence has its table's owner.
        String role = Optional.ofNullable(owner)
                .flatMap(column -> ddl.catalog().relation(List.of(target.schema(), column.table())))
                .map(table -> ddl.catalog().rights().on(table).owner())
                .orElse(ddl.catalog().user());
        put(
                target,
                new Sequence(id, options, Series.from(id, first), owner),
                ddl.access().ofNew(ObjectKind.SEQUENCE, target.schema(), role));
    }

    private void put(QualifiedName target, Sequence sequence, Access access) {
        if (ddl.occupant(target).isPresent()) {
            throw SqlState.DUPLICATE_TABLE.error(DdlContext.taken(target.name()));
        }
        ddl.add("CREATE $1 AS $2", target.created("VIEW"), COLUMNS);
        ddl.script().keep(target.record(), NOT_NULL.withSequence(sequence).withAccess(access));
    }

    private static SequenceOptions unnamed(SequenceOptions given) {
        if (given.name(Word.SEQUENCE_NAME).isPresent()) {
            throw SqlState.SYNTAX_ERROR.error("invalid sequence option SEQUENCE NAME");
        }
        return given;
    }

    void alter(Definition.AlterSequence alter) {
        ddl.existing(alter.name(), "relation", alter.ifExists(), LockMode.SHARE_ROW_EXCLUSIVE)
                .ifPresent(relation -> alter(relation, alter.options(), null));
    }

    /** @param columnType of the column whose identity it is */
    void alter(Relation relation, List<Option> parsed, @Nullable SqlType columnType) {
        SequenceOptions given = new SequenceOptions(ddl.context(), parsed, columnType);
        Sequence before = Sequences.definition(relation);
        Options options = unnamed(given).over(before.options());
        Series series = given.restart(options)
                .map(first -> Series.from(before.id(), first))
                .orElse(before.series());
        if (series.equals(before.series()) && !options.equals(before.options())) {
            long reached =
                    ddl.environment().backend().sequences().position(relation).value();
            SequenceOptions.requireWithin(Word.RESTART, reached, options);
        }
        Owner owner = before.owner();
        Optional<Name> ownedBy = given.name(Word.OWNED_BY);
        if (ownedBy.isPresent()) {
            if (owner != null && owner.identity()) {
                throw linked(relation, owner, "cannot change ownership of identity sequence");
            }
            owner = owner(ownedBy.get(), ddl.qualify(relation)).orElse(null);
        }
        keep(relation, new Sequence(before.id(), options, series, owner));
    }

    static SqlException inOtherSchema() {
        return SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(
                "sequence must be in same schema as table it is linked to");
    }

    private static SqlException linked(Relation sequence, Owner owner, String refusal) {
        return SqlState.FEATURE_NOT_SUPPORTED
                .error(refusal)
                .withDetail("Sequence \"%s\" is linked to table \"%s\".".formatted(sequence.name(), owner.table()));
    }

    void keep(Relation relation, Sequence changed) {
        ddl.keep(relation, NOT_NULL.withSequence(changed).withAccess(relation.access()));
    }

    private Optional<Owner> owner(Name name, QualifiedName sequence) {
        List<String> parts = name.parts();
        if (parts.equals(List.of("none"))) {
            return Optional.empty();
        }
        if (parts.size() == 1) {
            throw SqlState.SYNTAX_ERROR
                    .error("invalid OWNED BY option")
                    .withHint("Specify OWNED BY table.column or OWNED BY NONE.");
        }
        Relation table = ddl.existing(name.parent(), LockMode.ACCESS_SHARE);
        if (table.kind() != Relation.Kind.TABLE) {
            throw SqlState.WRONG_OBJECT_TYPE.error("sequence cannot be owned by relation \"%s\"", table.name());
        }
        if (!table.schema().equals(sequence.schema())) {
            throw inOtherSchema();
        }
        return Optional.of(
                new Owner(table.name(), table.requireColumn(name.last()).name(), false));
    }

    /** RENAME TO or SET SCHEMA. */
    void move(Relation relation, QualifiedName to) {
        Sequence sequence = Sequences.definition(relation);
        if (sequence.owner() != null && !to.schema().equals(relation.schema())) {
            throw linked(relation, sequence.owner(), "cannot move an owned sequence into another schema");
        }
        move(relation, to, sequence);
    }

    void move(Relation relation, QualifiedName to, Sequence sequence) {
        put(to, sequence, relation.access());
        ddl.copyComment(relation, to);
        ddl.drop(relation);
        String before = Keywords.qualified(relation.schema(), relation.name());
        String after = Keywords.qualified(to.schema(), to.name());
        ddl.then(next -> new SequenceDefinitions(next)
                .changeDefaults(text -> SequenceNames.replaced(text, name -> name.equals(before) ? after : name)));
    }

    private void changeDefaults(UnaryOperator<String> change) {
        for (Relation table : tables()) {
            Declarations before = ddl.declarations(table);
            Declarations after = before;
            for (Attribute column : table.columns()) {
                String text = before.column(column.name()).defaultText();
                if (text != null) {
                    after = after.changing(column.name(), was -> was.withDefault(change.apply(text)));
                }
            }
            if (!after.equals(before)) {
                ddl.keep(table, after);
            }
        }
    }

    /** All that can have a default. */
    List<Relation> tables() {
        return ddl.catalog().relations().stream()
                .filter(relation -> relation.kind() == Relation.Kind.TABLE
                        && relation.origin().isWritable())
                .toList();
    }
}
