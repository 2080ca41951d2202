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
import io.lakegate.worker.catalog.SharedCatalog;
import io.lakegate.worker.catalog.SharedCatalog.Moment;
import io.lakegate.worker.commit.CommitLock;
import io.lakegate.worker.load.Parameters;
import io.lakegate.worker.result.EncodedRows;
import io.lakegate.worker.result.ResultRows;
import io.lakegate.worker.settings.Settings;
import io.lakegate.worker.sql.analysis.Analysis;
import io.lakegate.worker.sql.command.StatementKind;
import io.lakegate.worker.sql.lex.Source;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A session's use of the {@link ResultCache}, for queries whose client takes all the rows at once. */
public record CachedReads(ResultCache cache, SharedCatalog catalog, CommitLock commitLock) {
    /** These cannot change an answer, so sessions that differ only in them share their answers. */
    private static final Set<String> IRRELEVANT_SETTINGS = Set.of(
            "application_name", "statement_timeout", "idle_session_timeout", "idle_in_transaction_session_timeout");

    private static final int LONGEST_REQUEST = 256 * 1024;

    public Outcome run(Plan plan, Bind bind, Parameters parameters, List<Format> formats) {
        Supplier<Outcome> uncached = () -> plan.run(parameters, formats);
        if (!(plan instanceof QueryPlan query && mayCache(query, bind))) {
            return uncached.get();
        }
        query.transaction.prepareToRunBeside(StatementKind.SELECT);
        ByteBuffer request = request(query, bind, formats);
        boolean isFixed = query.transaction.hasStarted();
        Moment moment = isFixed ? query.engine.catalog().fixed() : catalog.lately();
        Key key = new Key(moment.snapshot(), isFixed, request);
        if (!isFixed) {
            // A query that nobody has asked lately is spared the look at the catalog.
            if (!cache.isFirstSince(commitLock.count()) && cache.claim(key)) {
                return runAndCache(key, moment, query, uncached);
            }
            moment = catalog.now();
            key = new Key(moment.snapshot(), false, request);
        }
        Answer found =
                cache.find(key, query.engine.connection()::checkInterrupt).orElse(null);
        if (found == null) {
            return runAndCache(key, moment, query, uncached);
        }
        if (found.rows() < 0) {
            return uncached.get();
        }
        query.answered();
        query.transaction.record(query.analysis());
        return new Outcome.Rows(new EncodedRows(found.messages(), found.rows()), StatementKind.SELECT::tag);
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

    private static ByteBuffer request(QueryPlan query, Bind bind, List<Format> formats) {
        WireBuffer out = new WireBuffer()
                .putCString(query.statement.text.source.statementText())
                .putCString(query.engineText());
        BackendMessages.parameterDescription(out, query.parameterTypes());
        BackendMessages.rowDescription(out, query.columns().orElseThrow(), formats);
        out.putCString(bind.parameterFormats().toString())
                .putCString(query.context.permissions().role().key());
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
    private Outcome runAndCache(Key key, Moment moment, QueryPlan query, Supplier<Outcome> uncached) {
        Optional<Answer> answer = Optional.empty();
        try {
            Determinism determinism = cache.at(moment.snapshot(), moment.schemas());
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
                        && query.engine.catalog().hasUsed(moment.schemas())) {
                    answer = Optional.of(new Answer(taken.messages(), taken.count()));
                }
                return new Outcome.Rows(taken, rows.tag());
            }
        } finally {
            cache.ran(key, answer);
        }
        return uncached.get();
    }
}
