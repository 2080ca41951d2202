package io.lakegate.worker.sql.query;

import io.lakegate.config.Role;
import io.lakegate.worker.sql.analysis.Clearance;
import io.lakegate.worker.sql.analysis.Findings;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.declared.Access;
import io.lakegate.worker.sql.declared.Privilege;
import io.lakegate.worker.sql.rules.Environment;
import io.lakegate.worker.sql.rules.Typing;
import io.lakegate.worker.sql.rules.Value;
import io.lakegate.worker.sql.schema.Attribute;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Principal;
import io.lakegate.worker.sql.schema.Relation;
import io.lakegate.worker.sql.schema.Rights;
import io.lakegate.worker.sql.schema.Securable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Applies privileges to a relation that a statement reads, and puts a view's query in its place where that must be checked. */
public record RelationGuard(Context context) {
    /** Those of the schema lakegate that show a member nothing of a table. */
    private static final Set<String> OPEN_VIEWS = Set.of("snapshots", "queries");

    private static final Set<String> READERS_VIEWS = Set.of("tables", "files", "table_cache");

    private Clearance clearance() {
        return context.typing().clearance();
    }

    /** For a name that the client has written. */
    public void requireSchemaOf(Relation relation) {
        Clearance clearance = clearance();
        if (clearance.isOutermost() && clearance.actor().level() == Role.MEMBER) {
            Rights rights = clearance.rights();
            rights.basis()
                    .own()
                    .namespace(rights.today(relation).orElse(relation).schema())
                    .map(rights::on)
                    .ifPresent(
                            schema -> clearance.refuseUnless(clearance.actor().has(schema, Privilege.USAGE), schema));
        }
    }

    /** Requires the privilege on at least one column. */
    public void require(Relation relation, Privilege privilege) {
        Clearance clearance = clearance();
        if (clearance.applies()) {
            Securable subject = clearance.rights().on(relation);
            boolean exists = clearance.rights().today(relation).isPresent();
            clearance.refuseUnless(exists && clearance.actor().hasOnAnyColumn(subject, privilege), subject);
        }
    }

    /** Whether a name that only DuckDB resolves is one of Lakegate's own views, and open to the actor. */
    boolean isOwnView(List<String> name) {
        return name.size() == 2
                && name.getFirst().equals("lakegate")
                && !context.environment().alias().equalsIgnoreCase("lakegate")
                && clearance().rights().basis().own().namespaces().stream()
                        .noneMatch(schema -> schema.name().equalsIgnoreCase("lakegate"))
                && (OPEN_VIEWS.contains(name.getLast())
                        || (READERS_VIEWS.contains(name.getLast())
                                && clearance().actor().level().includes(Role.READ)));
    }

    /** The relation's range, in which no column that the actor may not read has a value. */
    public RangeVariable readable(Relation relation, RangeVariable range) {
        Clearance clearance = clearance();
        if (!clearance.applies()) {
            return range;
        }
        Securable subject = clearance.rights().on(relation);
        Relation present = Objects.requireNonNull(subject.relation());
        Principal actor = clearance.actor();
        if (present.equals(relation) && actor.has(subject, Privilege.SELECT)) {
            return range;
        }
        List<Output> columns = new ArrayList<>(range.columns());
        for (int i = 0; i < columns.size(); i++) {
            boolean isOpen = columns.size() == relation.columns().size()
                    && today(relation, present, i)
                            .filter(name -> actor.has(subject, Privilege.SELECT, name))
                            .isPresent();
            columns.set(i, isOpen ? columns.get(i) : withheld(subject, columns.get(i)));
        }
        List<Output> hidden = new ArrayList<>(range.hidden());
        hidden.replaceAll(column -> actor.has(subject, Privilege.SELECT) ? column : withheld(subject, column));
        return new RangeVariable(range.name(), columns, hidden, range.knowledge());
    }

    private Output withheld(Securable subject, Output column) {
        Clearance clearance = clearance();
        Value value = Value.of(clearance.withhold(subject), column.type());
        clearance.whenUsed(value, () -> clearance.refuse(subject.denied()));
        return column.with(value);
    }

    /** Today's name of a column of some snapshot, unless it has been dropped. */
    static Optional<String> today(Relation then, Relation present, int index) {
        Attribute column = then.columns().get(index);
        return (present.equals(then) ? Optional.of(column) : present.column(column.number())).map(Attribute::name);
    }

    /** Whether DuckDB may run the view as it has it: all who it runs for may read all that it can reach. */
    public boolean isVouchedFor(Relation view) {
        return clearance().mode() != Clearance.Mode.CHECKED || reached(view).allMatch(this::isOpen);
    }

    private boolean isOpen(Relation relation) {
        Rights rights = clearance().rights();
        return (rights.today(relation).isPresent() || !rights.current().isRestricted())
                && (!isView(relation) || !rights.runnerOf(relation).isRestricted());
    }

    /** Whether the current user's own conditions must stay out of the view. */
    public boolean isBarrier(Relation view) {
        Rights rights = clearance().rights();
        return clearance().mode() == Clearance.Mode.CHECKED
                && rights.current().isRestricted()
                && reached(view)
                        .filter(RelationGuard::isView)
                        .anyMatch(each ->
                                rights.on(each).access().viewOptions().contains(Access.ViewOption.SECURITY_BARRIER));
    }

    static boolean isView(Relation relation) {
        return relation.kind() == Relation.Kind.VIEW && relation.origin().isWritable();
    }

    /** The view, and all that it reads at any depth. */
    private Stream<Relation> reached(Relation view) {
        Map<Long, Relation> found = new LinkedHashMap<>();
        Deque<Relation> open = new ArrayDeque<>(List.of(view));
        while (!open.isEmpty()) {
            Relation next = open.remove();
            if (found.putIfAbsent(next.oid(), next) == null && isView(next)) {
                open.addAll(context.environment().dependencies(next));
                open.addAll(clearance().rights().current().isRestricted() ? foundByDuckDb(next) : List.of());
            }
        }
        return found.values().stream();
    }

    /**
     * What a plain DuckDB's view, or a view's macros, may read. DuckDB looks for a bare name among the temporary relations,
     * then in the view's schema, and then along the search path. The user chooses the first and the last, so those are refused.
     */
    private List<Relation> foundByDuckDb(Relation view) {
        Environment environment = context.environment();
        Findings findings = new Findings();
        new RelationReads(findings, environment).read(view);
        String sql = view.content().get().engineSql();
        if (findings.isComplete() || sql == null) {
            return List.of();
        }
        Catalog catalog = environment.catalog();
        List<Relation> found = new ArrayList<>();
        for (RelationName name : environment.namedBy(sql)) {
            List<Relation> all = catalog.relations().stream()
                    .filter(each -> each.origin().isWritable() && name.mayBe(RelationName.of(each)))
                    .toList();
            boolean isBeside = all.stream().anyMatch(each -> each.schema().equals(view.schema()));
            for (Relation each : all) {
                boolean isSearched = !isBeside && catalog.path().stream().anyMatch(each.schema()::equalsIgnoreCase);
                if (!name.schema().isEmpty() || each.schema().equals(view.schema())) {
                    found.add(each);
                } else if (isSearched || each.origin() == Relation.Origin.TEMPORARY) {
                    clearance()
                            .refuse(clearance()
                                    .rights()
                                    .on(view)
                                    .denied()
                                    .withDetail(
                                            "It names \"%s\" without a schema, and this session would decide what that means."
                                                    .formatted(each.name())));
                }
            }
        }
        return found;
    }

    /** Translates a part of a view's query for whoever the view runs for. */
    public <T> T under(Relation view, Supplier<T> translation) {
        Clearance clearance = clearance();
        return clearance.mode() != Clearance.Mode.CHECKED
                ? translation.get()
                : clearance.as(clearance.rights().runnerOf(view), translation);
    }

    /** How a statement reads a view. */
    public Environment.Relation opened(Relation view, Environment.Relation stored) {
        Clearance clearance = clearance();
        Typing typing = context.typing();
        if (isVouchedFor(view)) {
            return clearance
                    .in(Clearance.Mode.TRUSTED, () -> ExactViews.of(typing, view, stored))
                    .orElse(stored);
        }
        Optional<Environment.Relation> query =
                clearance.entering(view, "rules", () -> under(view, () -> ExactViews.whole(typing, view, stored)));
        if (query.isEmpty()) {
            clearance.unanalysed();
        }
        return query.orElse(stored);
    }
}
