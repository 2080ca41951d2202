package io.lakegate.worker.sql.ddl;

import com.google.errorprone.annotations.CompileTimeConstant;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.LockMode;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.analysis.Write;
import io.lakegate.worker.sql.command.StatementHead;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.fragment.Fragment;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.query.Context;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Layout;
import io.lakegate.worker.sql.schema.Namespace;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import io.lakegate.worker.sql.schema.Sequences;
import io.lakegate.worker.sql.syntax.Definition.Head;
import io.lakegate.worker.sql.syntax.Definition.Name;
import io.lakegate.worker.sql.syntax.DefinitionParser;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Finds what a definition names, or where it goes, and fails as PostgreSQL does. */
public record DdlContext(
        Context context, Catalog catalog, String alias, ScriptBuilder script, Function<Sql, String> evaluator) {
    /** For a new stage, which sees the catalog as it is now. */
    static DdlContext of(Context context, String alias, Function<Sql, String> evaluator) {
        Environment environment = context.typing().environment();
        ScriptBuilder script = new ScriptBuilder(new StageLocks(environment));
        return new DdlContext(context, environment.catalog(), alias, script, evaluator);
    }

    /** Nothing is computed for a statement that may not run. */
    @Override
    public Function<Sql, String> evaluator() {
        return constant -> {
            typing().clearance().inspect(constant);
            typing().clearance().require();
            return evaluator.apply(constant);
        };
    }

    AccessContext access() {
        return new AccessContext(this);
    }

    /** Whether the user's privileges count. They do not in a step that follows from another, such as a cascade. */
    boolean isChecked() {
        return typing().clearance().applies();
    }

    void require(Securable object, Privilege privilege) {
        if (isChecked()) {
            catalog.rights().current().require(object, privilege);
        }
    }

    /** An index is its table's. */
    Relation tableOf(Relation relation) {
        return relation.kind() == Relation.Kind.INDEX
                ? catalog.constraints().entry(relation.oid()).orElseThrow().table()
                : relation;
    }

    /** A schema's owner may drop what is in it. */
    void requireMayAlter(Relation relation) {
        Rights rights = catalog.rights();
        Principal user = rights.current();
        if (isChecked()
                && !user.mayAlter(rights.on(tableOf(relation)))
                && !(mode() == Write.Mode.DROP && user.owns(rights.on(access().schema(relation.schema()))))) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error(
                    "must be owner of %s %s", relation.kind().noun(), relation.name());
        }
    }

    void requireMayAlter(Namespace schema) {
        Securable object = catalog.rights().on(schema);
        if (isChecked() && !catalog.rights().current().mayAlter(object)) {
            throw object.notOwned();
        }
    }

    /** For a change that looks at every row, and whose errors could tell a writer of those that policies hide. */
    void requireSeesAllRows(Relation table) {
        Securable object = catalog.rights().on(table);
        if (isChecked() && catalog.rights().current().obeysPolicies(object)) {
            catalog.rights().current().requireOwner(object);
        }
    }

    /** Translates a stage, which may take several attempts. See {@link StageLocks}. */
    public static <T> T stage(
            Context context, String alias, Function<Sql, String> evaluator, Function<DdlContext, T> translation) {
        Clearance clearance = context.typing().clearance();
        return StageLocks.settled(() -> {
            clearance.renew();
            return clearance.guarding(() -> translation.apply(of(context, alias, evaluator)));
        });
    }

    StageLocks locks() {
        return new StageLocks(environment());
    }

    Typing typing() {
        return context.typing();
    }

    Environment environment() {
        return typing().environment();
    }

    Sequences sequences() {
        return Sequences.of(catalog);
    }

    ColumnDefinitions columns() {
        return new ColumnDefinitions(context, evaluator());
    }

    /** Adds a stage, which is translated once this one's statements and earlier stages have run. */
    void then(Consumer<DdlContext> stage) {
        Clearance.Mode mode = typing().clearance().mode();
        script.then(() -> typing().clearance().in(mode, () -> translated(context.source(), stage)));
    }

    /** The stage gets the relation that is then under this name. */
    void then(QualifiedName target, BiConsumer<DdlContext, Relation> stage) {
        then(next -> stage.accept(next, next.occupant(target).orElseThrow()));
    }

    /** Adds a definition in PostgreSQL's SQL as a stage. It follows from the statement, and needs no privilege of its own. */
    void thenDefine(@CompileTimeConstant String template, Fragment... fillings) {
        Source source = Lexer.statement(Sql.of(template, fillings).text());
        script.then(() -> typing().clearance().in(Clearance.Mode.TRUSTED, () -> defined(source)));
    }

    /** The same for one that has the client's words in it, and is checked as the client's own. */
    void thenDefine(Source source) {
        script.then(() -> defined(source));
    }

    private Script defined(Source source) {
        return translated(
                source,
                next -> new Definitions(next)
                        .translate(DefinitionParser.parse(source).orElseThrow()));
    }

    /** Translates a stage against the catalog as it is now. */
    Script translated(Source source, Consumer<DdlContext> stage) {
        return stage(new Context(source, context.typing()), alias, evaluator, next -> {
            stage.accept(next);
            return next.script().whole();
        });
    }

    /** Whether the query, which is DuckDB's, has a row. Only a later stage may ask, as the first may be cached. */
    boolean finds(@CompileTimeConstant String query, Fragment... fillings) {
        return evaluator().apply(Sql.of("EXISTS ($1)", Sql.of(query, fillings))).equals("true");
    }

    /** A type of DuckDB's, as a {@link Layout} has it. */
    String spelledOut(Sql type) {
        return evaluator().apply(Sql.of("typeof(CAST(NULL AS $1))", type));
    }

    QualifiedName qualify(Relation relation) {
        return new QualifiedName(alias, relation.schema(), relation.name());
    }

    QualifiedName nameFor(Head head, boolean temporary) {
        QualifiedName target = findName(head, temporary);
        typing().findings().write(new Write(new RelationName(target.schema(), target.name()), Write.Mode.CREATE));
        return target;
    }

    private QualifiedName findName(Head head, boolean temporary) {
        Name name = head.name();
        String schema = schemaOf(name).orElseGet(() -> temporary ? "pg_temp" : firstOfPath(name));
        if (isTemporary(schema)) {
            require(catalog.rights().onDatabase(), Privilege.TEMPORARY);
            return new QualifiedName(alias, Catalog.TEMPORARY_SCHEMA, name.last());
        }
        Namespace namespace = catalog.namespace(schema)
                .orElseThrow(() -> context.error(SqlState.INVALID_SCHEMA_NAME, noSchema(schema), name.at()));
        if (temporary) {
            String message = "cannot create temporary relation in non-temporary schema";
            throw context.error(SqlState.INVALID_TABLE_DEFINITION, message, name.at());
        }
        requireMayCreateIn(namespace);
        return new QualifiedName(alias, schema, name.last());
    }

    private static boolean isTemporary(String schema) {
        return schema.equals("pg_temp") || schema.equals(Catalog.TEMPORARY_SCHEMA);
    }

    /** A lake that DuckDB made has main in the place of public. */
    private String firstOfPath(Name name) {
        return catalog.path().stream()
                .filter(schema -> isTemporary(schema)
                        || catalog.namespace(schema).filter(catalog::mayUse).isPresent())
                .findFirst()
                .or(() -> Optional.of("main").filter(_ -> catalog.path().contains("public")))
                .orElseThrow(() -> context.error(
                        SqlState.INVALID_SCHEMA_NAME, "no schema has been selected to create in", name.at()));
    }

    private Optional<String> schemaOf(Name name) {
        List<String> parts = name.parts();
        if (parts.size() > 3) {
            String message = "improper qualified name (too many dotted names): " + name.spelling();
            throw context.error(SqlState.SYNTAX_ERROR, message, name.at());
        }
        // DuckDB's own name for the temporary schema is temp.main, or temp.
        if (parts.size() > 1
                && parts.getFirst().equals("temp")
                && !catalog.database().equals("temp")
                && (parts.size() == 3 || catalog.namespace("temp").isEmpty())) {
            return Optional.of("pg_temp");
        }
        if (parts.size() == 3 && !List.of(catalog.database(), alias).contains(parts.getFirst())) {
            String message = "cross-database references are not implemented: \"%s\"".formatted(name.spelling());
            throw context.error(SqlState.FEATURE_NOT_SUPPORTED, message, name.at());
        }
        return parts.size() == 1 ? Optional.empty() : Optional.of(parts.get(parts.size() - 2));
    }

    static String taken(String name) {
        return "relation \"%s\" already exists".formatted(name);
    }

    static String noSchema(String name) {
        return "schema \"%s\" does not exist".formatted(name);
    }

    void requireMayCreateIn(Namespace namespace) {
        requireOwn(namespace);
        require(catalog.rights().on(namespace), Privilege.CREATE);
    }

    void requireOwn(Namespace namespace) {
        if (namespace.isSystem() || namespace.oid() == Oids.DELTA_SCHEMA) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied for schema " + namespace.name());
        }
    }

    /** The relation that is in a new one's way. If there is none, the name is locked. */
    Optional<Relation> occupant(QualifiedName target) {
        if (target.isTemporary() && Lexer.fold(target.name()).startsWith(Declarations.TEMPORARY_PREFIX)) {
            throw SqlState.RESERVED_NAME.error("the name \"%s\" is reserved for Lakegate", target.name());
        }
        Optional<Relation> found = catalog.namespace(target.schema()).flatMap(namespace -> {
            requireNoTwin(target.name(), namespace.relations().keySet());
            return Optional.ofNullable(namespace.relations().get(target.name()))
                    .or(() -> catalog.constraints().index(target.schema(), target.name()));
        });
        if (found.isEmpty()) {
            locks().newName(target);
        }
        return found;
    }

    /** Whether a relation or an index of this schema has the name. If not, the name is locked. */
    boolean isTaken(String schema, String name) {
        boolean taken = catalog.relation(List.of(schema, name)).isPresent();
        if (!taken) {
            locks().newName(new QualifiedName(alias, schema, name));
        }
        return taken;
    }

    /** DuckDB would take the one for the other, and might replace it. */
    static void requireNoTwin(String name, Collection<String> others) {
        for (String other : others) {
            if (other.equalsIgnoreCase(name)
                    && !other.equals(name)
                    && Lexer.fold(other).equals(Lexer.fold(name))) {
                throw SqlException.unsupported(
                        "the names \"%s\" and \"%s\" differ only in letter case, which".formatted(name, other));
            }
        }
    }

    /**
     * A relation that may be changed. Empty, with a notice, if it is missing and the statement allows for that.
     *
     * @param noun what the message calls it if it is missing
     * @param lock that of the relation, or of an index's table
     */
    Optional<Relation> existing(Name name, String noun, boolean ifExists, LockMode lock) {
        return find(name, noun, ifExists).map(found -> {
            requireWritable(found);
            requireMayAlter(found);
            return locked(found, lock);
        });
    }

    /** The same for a statement that needs this privilege on it, and need not own it. */
    Relation existing(Name name, Privilege privilege, LockMode lock) {
        Relation found = named(name);
        requireWritable(found);
        Securable object = catalog.rights().on(found);
        if (isChecked() && !catalog.rights().current().hasOnAnyColumn(object, privilege)) {
            throw object.denied();
        }
        return locked(found, lock);
    }

    /** Any relation, which is not locked. */
    Relation named(Name name) {
        return find(name, "relation", false).orElseThrow();
    }

    Optional<Relation> find(Name name, String noun, boolean ifExists) {
        String schema = schemaOf(name).orElse(null);
        if (schema != null && !isTemporary(schema)) {
            Optional<Namespace> place = catalog.namespace(schema);
            if (place.isEmpty()) {
                script.skip(ifExists, SqlState.INVALID_SCHEMA_NAME, noSchema(schema));
                return Optional.empty();
            }
            require(catalog.rights().on(place.get()), Privilege.USAGE);
        }
        Optional<Relation> found = catalog.relation(schema == null ? name.parts() : List.of(schema, name.last()));
        if (found.isEmpty()) {
            String shown = noun.equals("relation") && !ifExists ? name.spelling() : name.last();
            script.skip(ifExists, SqlState.UNDEFINED_TABLE, "%s \"%s\" does not exist".formatted(noun, shown));
        }
        return found;
    }

    private static void requireWritable(Relation relation) {
        if (!relation.origin().isWritable()) {
            throw SqlState.INSUFFICIENT_PRIVILEGE.error("permission denied: \"%s\" is read-only", relation.name());
        }
    }

    private Relation locked(Relation relation, LockMode lock) {
        locks().relation(tableOf(relation), lock);
        context.typing().findings().write(new Write(RelationName.of(relation), mode()));
        return relation;
    }

    private Write.Mode mode() {
        return switch (StatementHead.of(context.source()).verb()) {
            case "drop" -> Write.Mode.DROP;
            case "truncate", "refresh" -> Write.Mode.CHANGE;
            default -> Write.Mode.ALTER;
        };
    }

    Relation existing(Name name, LockMode lock) {
        return existing(name, "relation", false, lock).orElseThrow();
    }

    /** A deferred check must find the table as the write left it. */
    void requireNoDeferredChecks(Relation table, String command) {
        if (environment().hasDeferredChecks(table)) {
            throw SqlState.OBJECT_IN_USE.error(
                    "cannot %s \"%s\" because it has pending trigger events", command, table.name());
        }
    }

    static Relation requireKind(Relation relation, String object) {
        if (!relation.kind().noun().equals(object)) {
            throw SqlState.WRONG_OBJECT_TYPE.error("\"%s\" is not a %s", relation.name(), object);
        }
        return relation;
    }

    /** The relations that a view reads, as its record lists them. */
    List<Declarations.Name> uses(Relation view) {
        return Relation.namesOf(catalog.dependencies(view));
    }

    /** As messages call it, with its schema if the search path would not find it. */
    String describe(Relation relation) {
        return relation.kind().noun() + " " + catalog.nameOf(relation);
    }

    /** What DuckDB takes it for. */
    static Sql engineKind(Relation relation) {
        return Sql.of(relation.kind().isStored() ? "TABLE" : "VIEW");
    }

    Layout layout(Relation table) {
        return environment().layout(table.oid());
    }

    /** Oldest first, and without what goes wherever its table goes: indexes, and sequences that columns own. */
    static List<Relation> standalone(Namespace schema) {
        return schema.relations().values().stream()
                .filter(relation -> relation.kind() == Relation.Kind.SEQUENCE
                        ? Sequences.definition(relation).owner() == null
                        : relation.kind() != Relation.Kind.INDEX)
                .sorted(Comparator.comparingLong(Relation::oid))
                .toList();
    }

    /** All that must be remembered of a relation as it is now. What a plain DuckDB has outdated is gone from it. */
    Declarations declarations(Relation relation) {
        return relation.declared().retaining(column -> relation.column(column).isPresent());
    }

    /** Adds a statement of DuckDB's to this stage. */
    void add(@CompileTimeConstant String template, Fragment... fillings) {
        script.add(Sql.of(template, fillings));
    }

    /** Writes the relation's record, which no writer of its rows may have read and not yet committed. */
    void keep(Relation relation, Declarations declared) {
        if (relation.kind().isStored()) {
            locks().relation(relation, LockMode.SHARE);
        }
        script.keep(qualify(relation).record(), declared);
    }

    void redeclare(Relation table, String column, UnaryOperator<Declarations.Column> change) {
        keep(table, declarations(table).changing(column, change));
    }

    /** Drops the relation and its record, whatever depends on it. */
    void drop(Relation relation) {
        locks().relation(relation, LockMode.ACCESS_EXCLUSIVE);
        add("DROP $1 $2", engineKind(relation), qualify(relation));
        keep(relation, Declarations.NONE);
    }

    void comment(Relation relation, QualifiedName name, @Nullable String text) {
        add("COMMENT ON $1 $2 IS $3", engineKind(relation), name, Sql.literalOrNull(text));
    }

    /** DuckDB does not carry a comment over to what replaces a relation. */
    void copyComment(Relation relation, QualifiedName to) {
        if (relation.comment() != null) {
            comment(relation, to, relation.comment());
        }
    }

    void commentOnColumn(QualifiedName table, String column, @Nullable String text) {
        add("COMMENT ON COLUMN $1.$2 IS $3", table, Sql.name(column), Sql.literalOrNull(text));
    }
}
