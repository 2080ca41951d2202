package io.lakegate.worker.sql.ddl;

import static io.lakegate.worker.sql.declared.UserType.VALUE;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.worker.sql.declared.Constraint;
import io.lakegate.worker.sql.declared.Declarations;
import io.lakegate.worker.sql.fragment.Sql;
import io.lakegate.worker.sql.query.DomainRules;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.syntax.ConstraintSyntax;
import io.lakegate.worker.sql.syntax.Definition;
import io.lakegate.worker.sql.syntax.TypeStatement;
import io.lakegate.worker.sql.types.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A domain's base type, default and constraints. */
record DomainDefinitions(DdlContext ddl) {
    void create(QualifiedName target, Definition.Column value) {
        ColumnDefinitions.Type base = ddl.columns().type(value.type());
        if (base.type().isOpaque() || value.generated() != null || value.generation() != null) {
            throw new SqlException(
                    base.type().isOpaque() ? SqlState.UNDEFINED_OBJECT : SqlState.SYNTAX_ERROR,
                    "type \"%s\" cannot be the base of a domain"
                            .formatted(value.type().name()));
        }
        if (base.domain() != 0) {
            throw SqlException.unsupported("a domain over a domain");
        }
        Declarations.Column column = Declarations.Column.NONE
                .withType(base.type())
                .withDefault(text(value.fallback(), base.type(), target))
                .withNotNull(value.notNull());
        Declarations declared = Declarations.NONE.with(VALUE, column).withUserType(TypeDefinitions.newType(true));
        new TypeDefinitions(ddl).create(target, base.type(), declared);
        value.constraints()
                .forEach(check -> ddl.then(target, (next, domain) -> new DomainDefinitions(next).add(domain, check)));
    }

    private @Nullable String text(Definition.@Nullable Default fallback, SqlType type, QualifiedName target) {
        return ddl.columns()
                .fallback(fallback, VALUE, type, target)
                .map(ColumnDefinitions.Default::text)
                .orElse(null);
    }

    void alter(Relation domain, TypeStatement statement) {
        Declarations declared = domain.declared();
        Declarations.Column value = declared.column(VALUE);
        switch (statement) {
            case TypeStatement.AddCheck add -> ddl.then(next -> new DomainDefinitions(next).add(domain, add.check()));
            case TypeStatement.DropCheck drop -> drop(domain, drop);
            case TypeStatement.SetDefault set -> {
                String text = text(set.fallback(), domain.columns().getFirst().type(), ddl.qualify(domain));
                ddl.keep(domain, declared.with(VALUE, value.withDefault(text)));
            }
            case TypeStatement.SetNotNull set -> {
                ddl.keep(domain, declared.with(VALUE, value.withNotNull(set.notNull())));
                if (set.notNull()) {
                    Function<Value, Sql> isNull = stored -> Sql.of("$1 IS NULL", stored);
                    ddl.then(next -> new DomainDefinitions(next)
                            .requireNone(domain, isNull, SqlState.NOT_NULL_VIOLATION, "null values"));
                }
            }
            default -> throw new IllegalStateException("not particular to a domain: " + statement);
        }
    }

    private void add(Relation domain, ConstraintSyntax parsed) {
        if (!(parsed instanceof ConstraintSyntax.Check)) {
            throw SqlState.SYNTAX_ERROR.error("only CHECK and NOT NULL constraints are possible for domains");
        }
        List<Constraint> checks = new ArrayList<>(domain.declared().constraints());
        List<String> taken = checks.stream().map(Constraint::name).toList();
        String name = parsed.name();
        if (name != null && taken.contains(name)) {
            throw SqlState.DUPLICATE_OBJECT.error(
                    "constraint \"%s\" for domain \"%s\" already exists", name, domain.name());
        }
        if (name == null) {
            name = ConstraintNames.firstFree(number -> domain.name() + "_check" + number, taken::contains);
        }
        Constraint check = new Constraints(ddl, domain).define(parsed).identified(Oids.anyDeclared(), name);
        checks.add(check);
        if (check.status().validated()) {
            Function<Value, Sql> breaks = stored -> new DomainRules(ddl.context(), domain).breaks(check, stored);
            requireNone(domain, breaks, SqlState.CHECK_VIOLATION, "values that violate the new constraint");
        }
        ddl.keep(domain, domain.declared().withConstraints(checks));
    }

    private void drop(Relation domain, TypeStatement.DropCheck drop) {
        List<Constraint> checks = new ArrayList<>(domain.declared().constraints());
        if (checks.removeIf(check -> check.name().equals(drop.name()))) {
            ddl.keep(domain, domain.declared().withConstraints(checks));
        } else {
            String message = "constraint \"%s\" of domain \"%s\" does not exist".formatted(drop.name(), domain.name());
            ddl.script().skip(drop.ifExists(), SqlState.UNDEFINED_OBJECT, message);
        }
    }

    private void requireNone(Relation domain, Function<Value, Sql> isBad, SqlState state, String what) {
        TypeUses uses = new TypeUses(ddl, domain);
        uses.requireSeesAllRows();
        for (TypeUses.Use use : uses.all()) {
            Relation table = use.relation();
            Value stored = Value.of(Sql.name(use.column().name()), use.column().type());
            if (ddl.finds("FROM $1 WHERE $2", ddl.qualify(table), isBad.apply(stored))) {
                throw state.error(
                        "column \"%s\" of table \"%s\" contains %s",
                        use.column().name(), table.name(), what);
            }
        }
        for (Relation table : uses.relations()) {
            TableRewrites.requireNoWriters(ddl, table);
            ddl.keep(table, ddl.declarations(table));
        }
    }
}
