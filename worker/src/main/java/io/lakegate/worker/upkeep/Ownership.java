package io.lakegate.worker.upkeep;

import static io.lakegate.worker.sql.fragment.Sql.literal;
import static io.lakegate.worker.sql.fragment.Sql.number;

import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import io.lakegate.protocol.link.UpkeepPlan;
import io.lakegate.worker.engine.Connection;
import io.lakegate.worker.engine.EngineException;
import io.lakegate.worker.sql.fragment.Sql;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides whether a catalog may use its data path, and whether it may delete files there.
 *
 * <p>Each catalog that is served leaves a mark of its own in the path, and deletes only while that is the only one. It
 * writes its mark and then lists them, so of two that come at once at least one sees the other, on any store. Another
 * lake is refused. A copy of the catalog cannot be, since a restore after a loss looks just the same; it is served, and
 * neither deletes until an operator has said which one counts.
 */
public final class Ownership {
    private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);
    private static final String NO_ORPHANS = "no orphans are deleted, because ";
    private static final int NAMED_SCHEMAS = 3;
    private static final int NAMED_STRAYS = 20;

    /** Among a mark's strays, it stands for those that are not named. */
    private static final String MORE = "...";

    private final LakeConnection catalog;
    private final UpkeepPlan.Owner owner;
    private final DataPath path;

    public Ownership(Connection connection, String alias, UpkeepPlan plan) {
        this(new LakeConnection(connection, alias, plan), plan);
    }

    Ownership(LakeConnection catalog, UpkeepPlan plan) {
        this.catalog = catalog;
        owner = plan.owner();
        path = new DataPath(catalog.connection(), owner.dataPath());
    }

    /**
     * Before a catalog is made or restored, which need not be attached. Throws if the path is another lake's.
     *
     * @param lake the UUID of a backup's first schema, or none for a new lake
     * @return why the catalog will delete no files, if that is so
     */
    public List<String> admit(List<String> lake) {
        List<OwnerMark> marks;
        try {
            marks = path.marks();
        } catch (EngineException e) {
            // No file can be written there either. The worker that serves the lake asks again.
            return List.of("cannot look for the owner of the data path %s: %s".formatted(path.root(), e.getMessage()));
        }
        requireNoOtherLake(marks, lake);
        if (lake.isEmpty()) {
            path.find(DataPath.LAKE_FILE).or(path::nestedMark).ifPresent(file -> {
                throw refusal("holds the files of another lake, such as " + file, "empty the folder");
            });
            return List.of();
        }
        return rival(marks, lake).map(this::withRemedy).stream().toList();
    }

    /** For a worker that is about to serve. Throws if the path is another lake's. */
    public void open() {
        try {
            LeftoverLinks.putBack(catalog, path);
            if (!catalog.isReadOnly()) {
                doubt(mark()).ifPresent(doubt -> LOG.warn("{}", doubt));
            }
        } catch (EngineException | SqlException e) {
            // A store that is down, or only to be read, keeps no lake shut. Every deletion asks again.
            if (e instanceof SqlException refusal && refusal.state() != SqlState.IO_ERROR) {
                throw e;
            }
            LOG.warn("cannot mark the data path {}: {}", path.root(), e.getMessage());
        }
    }

    /** Writes nothing. Throws unless this catalog came first, and gives the reason why it deletes no files, if any. */
    public List<String> check() {
        if (catalog.isReadOnly()) {
            return List.of();
        }
        List<OwnerMark> marks = path.marks();
        List<String> lake = schemas();
        requireNoOtherLake(marks, lake);
        Optional<String> doubt = doubt(marks);
        boolean cameFirst = marks.isEmpty() ? knowsAnyFile() : isOwn(marks.getFirst(), lake);
        if (doubt.isPresent() && !cameFirst) {
            throw SqlState.OBJECT_IN_USE.error(doubt.get());
        }
        return doubt.stream().toList();
    }

    /** As {@link #check}, as far as that can be told without opening the catalog. */
    public void checkLocation() {
        List<OwnerMark> marks = path.marks();
        if (!marks.isEmpty() && !marks.getFirst().isAt(owner.location())) {
            throw SqlState.OBJECT_IN_USE.error(withRemedy(markedBy(marks.getFirst())));
        }
    }

    /** The operator's word that no other catalog counts. Gives the lines to print. */
    public List<String> claim() {
        if (catalog.isReadOnly()) {
            throw SqlState.READ_ONLY_SQL_TRANSACTION.error("a lake that is attached read-only owns no files");
        }
        List<OwnerMark> marks = path.marks();
        List<String> lake = schemas();
        requireNoOtherLake(marks, lake);
        path.write(ownMark(findOwn(marks, lake), lake, List.of()));
        List<String> lines =
                new ArrayList<>(List.of("%s now belongs to %s.".formatted(path.root(), owner.description())));
        for (OwnerMark other : marks) {
            if (!isOwn(other, lake)) {
                path.release(other);
                lines.add("Do not use the catalog of %s any more: its files may be deleted."
                        .formatted(other.description()));
            }
        }
        return lines;
    }

    /** Throws unless the lake may delete the files that it has replaced and, if asked, its orphans too. */
    public void requireMayDelete(boolean orphans) {
        Optional<String> obstacle = catalog.isReadOnly()
                ? Optional.of("no files are deleted, because the lake is attached read-only")
                : doubt(mark());
        if (obstacle.isEmpty() && orphans) {
            LeftoverLinks.putBack(catalog, path);
            obstacle = OrphanCheck.doubt(catalog, path).map(NO_ORPHANS::concat);
        }
        if (obstacle.isPresent()) {
            throw SqlState.OBJECT_NOT_IN_PREREQUISITE_STATE.error(obstacle.get());
        }
    }

    /** Writes nothing. Gives the reason why the files that the catalog does not know may be no orphans. */
    Optional<String> doubtAboutOrphans() {
        return doubt(path.marks()).or(() -> OrphanCheck.doubt(catalog, path).map(NO_ORPHANS::concat));
    }

    /** Makes this catalog's mark, or brings it up to date, and gives all the marks as they are afterwards. */
    private List<OwnerMark> mark() {
        List<OwnerMark> marks = path.marks();
        List<String> lake = schemas();
        requireNoOtherLake(marks, lake);
        Optional<OwnerMark> old = findOwn(marks, lake);
        OwnerMark own = ownMark(old, lake, strays(old));
        if (old.isPresent() && old.get().equals(own)) {
            return marks;
        }
        marks.stream().filter(mark -> isAbandoned(mark, lake)).forEach(path::release);
        path.write(own);
        List<OwnerMark> after = path.marks();
        if (old.isEmpty()) {
            try {
                requireNoOtherLake(
                        after.stream().filter(mark -> !isOwn(mark, lake)).toList(), lake);
            } catch (SqlException cameAtOnce) {
                path.release(own);
                throw cameAtOnce;
            }
        }
        return after;
    }

    /** Two gateways that mark the path for one catalog at once write the same file. */
    private OwnerMark ownMark(Optional<OwnerMark> old, List<String> lake, List<String> strays) {
        UUID name = UUID.nameUUIDFromBytes((lake.getFirst() + owner.location()).getBytes(StandardCharsets.UTF_8));
        return new OwnerMark(
                old.map(OwnerMark::name).orElse(UpkeepPlan.Owner.MARK + name),
                lake.stream().limit(NAMED_SCHEMAS).toList(),
                owner.location(),
                old.map(OwnerMark::description).orElse(owner.description()),
                old.map(OwnerMark::since).orElseGet(Instant::now),
                strays);
    }

    private Optional<OwnerMark> findOwn(List<OwnerMark> marks, List<String> lake) {
        return marks.stream().filter(mark -> isOwn(mark, lake)).findFirst();
    }

    private boolean isOwn(OwnerMark mark, List<String> lake) {
        return mark.isOfLake(lake) && mark.isAt(owner.location());
    }

    /** Its catalog has been replaced by this one, and left no files. */
    private boolean isAbandoned(OwnerMark mark, List<String> lake) {
        return !mark.isOfLake(lake)
                && mark.isAt(owner.location())
                && path.find(DataPath.LAKE_FILE).isEmpty();
    }

    /** A mark that found files which it did not know keeps no existing lake out, for those may be that lake's. */
    private void requireNoOtherLake(List<OwnerMark> marks, List<String> lake) {
        if (marks.stream().anyMatch(mark -> mark.isOfLake(lake))) {
            return;
        }
        for (OwnerMark mark : marks) {
            if (!mark.lake().isEmpty() && (lake.isEmpty() || mark.strays().isEmpty()) && !isAbandoned(mark, lake)) {
                throw refusal(
                        "belongs to another lake (%s), by the mark %s".formatted(mark.description(), mark.name()),
                        "delete its files and its mark");
            }
        }
    }

    private SqlException refusal(String fault, String lastResort) {
        return SqlState.OBJECT_IN_USE
                .error("the data path %s %s", path.root(), fault)
                .withHint("Choose another storage.path, or give this tenant that lake's catalog or restore its backup."
                        + " If that lake is given up, %s.".formatted(lastResort));
    }

    private Optional<String> doubt(List<OwnerMark> marks) {
        return rival(marks, schemas())
                .or(() -> strays(marks.stream().findFirst()).stream()
                        .findFirst()
                        .map("held files that this catalog does not know before it was marked, such as %s"::formatted))
                .map(this::withRemedy);
    }

    private Optional<String> rival(List<OwnerMark> marks, List<String> lake) {
        return marks.stream()
                .filter(mark -> !isOwn(mark, lake) && !isAbandoned(mark, lake))
                .findFirst()
                .map(Ownership::markedBy);
    }

    private static String markedBy(OwnerMark mark) {
        return "is marked by another catalog (%s)".formatted(mark.description());
    }

    private String withRemedy(String doubt) {
        return ("no files are deleted, because the data path %s %s. Once no other catalog is in use there, run:"
                        + " lakegate claim %s --config FILE")
                .formatted(path.root(), doubt, owner.tenant());
    }

    /**
     * The files that show that another catalog may use an unmarked path. A mark's strays count until the catalog knows
     * them, as it soon does those of a write that was under way; that they have gone proves nothing.
     */
    private List<String> strays(Optional<OwnerMark> own) {
        if (own.isPresent()) {
            List<String> named = own.get().strays();
            return named.isEmpty()
                    ? named
                    : unknown(Sql.of("SELECT unnest([$1]) AS name", Sql.list(named, Sql::literal)));
        }
        // Whatever was there before a lake's first file is somebody else's.
        String pattern = knowsAnyFile() ? DataPath.LAKE_FILE : "[^/]*[.]parquet";
        Sql names = Sql.of("SELECT parse_filename(file) AS name $1", path.listing("**"));
        List<String> found = unknown(Sql.of("$1 WHERE regexp_full_match(name, $2)", names, literal(pattern)));
        return found.size() > NAMED_STRAYS
                ? Stream.concat(found.stream().limit(NAMED_STRAYS), Stream.of(MORE))
                        .toList()
                : found;
    }

    private List<String> unknown(Sql names) {
        return catalog.query("""
                SELECT name FROM ($1) ANTI JOIN (
                  SELECT parse_filename(path) AS name FROM (SELECT path FROM {data_file} UNION ALL
                    SELECT path FROM {delete_file} UNION ALL SELECT path FROM {files_scheduled_for_deletion}))
                USING (name) ORDER BY name DESC LIMIT $2""", names, number(NAMED_STRAYS + 1)).texts();
    }

    private boolean knowsAnyFile() {
        return catalog.query("SELECT 1 FROM {data_file} LIMIT 1").exists();
    }

    /** Their UUIDs, the oldest first. */
    private List<String> schemas() {
        return catalog.query("SELECT schema_uuid FROM {schema} ORDER BY schema_id, begin_snapshot")
                .texts();
    }
}
