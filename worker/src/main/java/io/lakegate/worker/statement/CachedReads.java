package io.lakegate.worker.statement;

import io.lakegate.protocol.WireBuffer;
import io.lakegate.protocol.message.BackendMessages;
import io.lakegate.protocol.message.FrontendMessage.Bind;
import io.lakegate.protocol.value.Format;
import io.lakegate.protocol.value.input.Present;
import io.lakegate.worker.cache.Determinism;
import io.lakegate.worker.cache.ResultCache;
import io.lakegate.worker.cache.ResultCache.Answer;
import io.lakegate.worker.cache.ResultCache.Key;
import io.lakegate.worker.cache.ResultCache.Run;
import io.lakegate.worker.catalog.SessionCatalog;
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.lake.LakeHead;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.EncodedRows;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.analysis.RelationName;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Source;
import io.lakegate.worker.sql.schema.Catalog;
import io.lakegate.worker.sql.schema.Oids;
import io.lakegate.worker.sql.schema.Relation;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** A session's use of the {@link ResultCache}, for queries whose client takes all the rows at once. */
public record CachedReads(ResultCache cache, SharedCatalog catalog, LakeHead head) {
    /** These cannot change an answer, so sessions that differ only in them share their answers. */
    private static final Set<String> IRRELEVANT_SETTINGS = Set.of(
            "application_name", "statement_timeout", "idle_session_timeout", "idle_in_transaction_session_timeout");

    private static final int LONGEST_REQUEST = 256 * 1024;

    /** DuckDB reads the clock for a transaction a little before we do. */
    private static final Duration CLOCK_MARGIN = Duration.ofSeconds(1);

    public Outcome run(Plan plan, Bind bind, Parameters parameters, List<Format> formats) {
        Supplier<Outcome> uncached = () -> plan.run(parameters, formats);
        if (!(plan instanceof QueryPlan query)) {
            return uncached.get();
        }
        if (!mayCache(query, bind)) {
            return query.literalAnswer(formats).orElseGet(uncached);
        }
        query.transaction.prepareToRunBeside(StatementKind.SELECT);
        if (query.statement.translateIfOutdated() && !mayCache(query, bind)) {
            return uncached.get();
        }
        LocalDate day = today(query, Instant.now());
        if (!day.equals(today(query, query.transaction.snapshot().startOrNow().minus(CLOCK_MARGIN)))) {
            return uncached.get();
        }
        boolean isFixed = query.engine.catalog().isFixed(query.transaction.hasStarted());
        List<Long> tables = tablesOf(query);
        Key key = new Key(isFixed, request(query, bind, formats, day + " " + head.era() + " " + tables));
        // A query that nobody has asked lately is spared a look at the catalog. Any older snapshot will do to date it.
        boolean isKnown = cache.knows(key);
        SessionCatalog own = query.engine.catalog();
        long snapshot = isFixed ? own.fixedSnapshot() : (isKnown ? own.look() : head.atLeast(0)).id();
        head.atLeast(isKnown ? snapshot : 0);
        Run run = new Run(snapshot);
        LongPredicate serves = then -> isKnown && tables.stream().allMatch(table -> head.isSame(table, then, snapshot));
        Answer found = cache.find(key, run, serves, query.engine.connection()::checkInterrupt)
                .orElse(null);
        if (found == null) {
            return runAndCache(key, run, day, query, uncached);
        }
        if (found.rows() < 0) {
            return uncached.get();
        }
        query.answered();
        query.transaction.record(query.analysis());
        return new Outcome.Rows(new EncodedRows(found.messages(), found.rows()), StatementKind.SELECT::tag);
    }

    private static LocalDate today(QueryPlan query, Instant moment) {
        return LocalDate.ofInstant(moment, query.engine.settings().zone().zone());
    }

    /** DuckLake's ids of all that an answer follows from. */
    private static List<Long> tablesOf(QueryPlan query) {
        Catalog seen = query.engine.catalog().last();
        List<Long> ids = new ArrayList<>();
        boolean isPlain = !query.statement.basis.readsCatalog();
        for (RelationName name : query.analysis().reads().keySet()) {
            Optional<Relation> relation = seen.relation(List.of(name.schema(), name.name()));
            ids.add(relation.map(found -> Oids.lakeId(found.oid())).orElse(LakeHead.EVERYTHING));
            isPlain &= relation.filter(found -> found.kind().isStored()).isPresent();
        }
        if (!isPlain) {
            ids.add(LakeHead.DEFINITIONS);
        }
        return query.analysis().complete() ? ids : List.of(LakeHead.EVERYTHING);
    }

    private boolean mayCache(QueryPlan query, Bind bind) {
        Analysis analysis = query.analysis();
        return query.kind == StatementKind.SELECT
                && analysis.rowLocks().isEmpty()
                && query.engine.settings().isOn(Settings.RESULT_CACHE)
                && analysis.has(Analysis.Trait.SCANS)
                && isShort(query.statement.text.source, bind)
                && seesOnlyTheLake(query)
                && !query.statement.readClock
                && cache.withoutLake().fixes(analysis);
    }

    private static boolean isShort(Source source, Bind bind) {
        long values = bind.values().stream()
                .mapToLong(value -> value == null ? 0 : value.length)
                .sum();
        return source.end() - source.start() + values < LONGEST_REQUEST;
    }

    /** The catalog lists Delta tables, which come and go without a snapshot. */
    private static boolean seesOnlyTheLake(QueryPlan query) {
        return !query.transaction.hasWritten()
                && !query.engine.catalog().hasTemporaryObjects()
                && !query.engine.hasPrivateState()
                && query.engine.snapshot().isEmpty()
                && !(query.statement.basis.readsCatalog()
                        && query.context.lake().deltaPath().isPresent());
    }

    private static ByteBuffer request(QueryPlan query, Bind bind, List<Format> formats, String context) {
        WireBuffer out = new WireBuffer()
                .putCString(context)
                .putCString(query.statement.text.source.statementText())
                .putCString(query.engineText());
        BackendMessages.parameterDescription(out, query.parameterTypes());
        BackendMessages.rowDescription(out, query.columns().orElseThrow(), formats);
        out.putCString(bind.parameterFormats().toString())
                .putCString(query.context.permissions().role().key())
                .putCString(query.context.permissions().login().get().groups().toString());
        for (byte[] value : bind.values()) {
            out.putInt(value == null ? -1 : value.length).putBytes(value == null ? new byte[0] : value);
        }
        new TreeMap<>(query.engine.settings().mark().current()).forEach((name, value) -> {
            if (!IRRELEVANT_SETTINGS.contains(name)) {
                out.putCString(name).putCString(value);
            }
        });
        return ByteBuffer.wrap(Arrays.copyOf(out.array(), out.size()));
    }

    /** Nothing is sent before the answer is whole, so that those who share the run do not wait for this client. */
    private Outcome runAndCache(Key key, Run run, LocalDate day, QueryPlan query, Supplier<Outcome> uncached) {
        Optional<Answer> answer = Optional.empty();
        try {
            Determinism determinism = cache.at(run.snapshot(), catalog.at(run.snapshot()));
            if (!determinism.fixes(query.analysis())) {
                answer = Optional.of(Answer.NOT_KEPT);
            } else {
                long clockUses = Present.uses();
                Outcome.Rows rows = (Outcome.Rows) uncached.get();
                EncodedRows taken = new EncodedRows((ResultRows) rows.source(), ResultCache.LARGEST_ANSWER);
                if (!taken.hasFailed() && (!taken.isWhole() || !determinism.fixes(query.analysis()))) {
                    answer = Optional.of(Answer.NOT_KEPT);
                } else if (!taken.hasFailed()
                        && clockUses == Present.uses()
                        && day.equals(today(query, Instant.now()))
                        && query.engine.catalog().hasUsed(run.snapshot())) {
                    answer = Optional.of(new Answer(taken.messages(), taken.count()));
                }
                return new Outcome.Rows(taken, rows.tag());
            }
        } finally {
            cache.ran(key, run, answer);
        }
        return uncached.get();
    }
}
