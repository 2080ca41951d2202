package io.lakegate.worker.sql.syntax;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.lakegate.protocol.SqlException;
import io.lakegate.worker.sql.lex.Lexer;
import io.lakegate.worker.sql.lex.Source;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParserTest {
    private static final Set<String> UNSHOWN = Set.of("at", "span", "simple", "text");

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            a + b * c ^ d                  # a + (b * (c ^ d))
            a - b - c                      # (a - b) - c
            a ^ b ^ c                      # (a ^ b) ^ c
            - a ^ b                        # (- a) ^ b
            - a::int                       # - (a::int)
            a || b + c                     # a || (b + c)
            a = b || c                     # a = (b || c)
            a = b LIKE c                   # a = (b LIKE c)
            a = b IS NULL                  # (a = b) IS NULL
            NOT a IS NULL                  # NOT (a IS NULL)
            a OR NOT b AND c               # a OR ((NOT b) AND c)
            a + b AT TIME ZONE c           # a + (b AT TIME ZONE c)
            a || b COLLATE c               # a || (b COLLATE c)
            a BETWEEN b AND c AND d        # (a >= b AND a <= c) AND d
            a NOT IN (b, c)                # NOT (a IN (b, c))
            a NOT ILIKE b                  # a !~~* b
            a != b                         # a <> b
            a OPERATOR(pg_catalog.+) b * c # a + (b * c)
            a IN (SELECT b)                # a = ANY (SELECT b)
            CAST(a AS double precision)    # a::float8
            trim(LEADING b FROM a)         # pg_catalog.ltrim(a, b)
            """)
    void expressionMeansWhatPostgresReads(String written, String explicit) {
        assertThat(shape(parse("SELECT " + written))).isEqualTo(shape(parse("SELECT " + explicit)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            SELECT DISTINCT a b FROM s.t u WHERE c # Select(distinct items=Item(value=a alias=b) from=Table(name=s,t alias=Alias(name=u)) where=c)
            SELECT -1 ORDER BY a DESC LIMIT 2      # Query(body=Select(items=-1) order=Sort(key=a direction=Direction(descending)) limit=Limit(count=2))
            SELECT a UNION ALL SELECT b INTERSECT SELECT c # SetOperation(operator=UNION all left=Select(items=a) right=SetOperation(operator=INTERSECT left=Select(items=b) right=Select(items=c)))
            SELECT FROM t LEFT OUTER JOIN u USING (a) # Select(from=Join(left=t kind=LEFT right=u using=a))
            SELECT GROUP BY ROLLUP (a, b) HAVING c # Select(groupBy=GroupingSet(words=ROLLUP members=a,b) having=c)
            WITH RECURSIVE w(a) AS (VALUES (1)) SELECT # Query(with=With(recursive tables=CommonTable(name=w columns=a body=Values(rows=1))))
            INSERT INTO t (a) VALUES (1), (2) RETURNING a # Insert(target=t columns=a source=Values(rows=1,2) returning=a)
            INSERT INTO t (SELECT a) ON CONFLICT (a) DO NOTHING # Insert(target=t source=Nested(query=Select(items=a)) conflict=Conflict(parts=a))
            UPDATE t SET a[1] = b FROM u WHERE c   # Update(target=t assignments=Assignment(columns=a subscripts=1 value=b) from=u where=c)
            DELETE FROM ONLY t USING u WHERE a     # Delete(target=t using=u where=a)
            MERGE INTO t USING u ON a WHEN NOT MATCHED AND b THEN INSERT VALUES (c) # Merge(target=t source=u on=a actions=MergeWhen(match=NO_TARGET condition=b action=Add(values=c)))
            CREATE TEMP TABLE t (a varchar(5)[] NOT NULL) # CreateTable(head=Head(name=t temporary) columns=Column(name=a type=TypeName(name=varchar modifiers=5 dimensions=1) notNull))
            CREATE UNIQUE INDEX ON t (a DESC)      # OfIndex(statement=Create(unique table=t method=btree elements=Element(expression=a descending nullsFirst)))
            ALTER TABLE t DROP a CASCADE, ALTER b SET NOT NULL # Alter(object=table name=t actions=DropColumn(column=a cascade),SetNotNull(column=b notNull))
            ALTER TABLE t ADD CHECK (a) NOT VALID  # Alter(object=table name=t actions=OfConstraint(change=Add(constraint=Check(condition=a marks=Marks(notValid)))))
            ALTER SEQUENCE s RESTART WITH -3       # AlterSequence(name=s options=Amount(word=RESTART digits=-3))
            CREATE TYPE e AS ENUM ('x', 'y')       # OfType(object=type name=e statement=CreateEnum(labels=x,y))
            DROP MATERIALIZED VIEW IF EXISTS v, w  # Drop(object=materialized view names=v,w ifExists)
            """)
    void statementIsReadIntoItsParts(String sql, String parts) {
        assertThat(shape(parse(sql))).isEqualTo(parts);
    }

    /** The caret is no part of the statement. It stands where the error must point. */
    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            SELECT 1 +^                             # 42601 # syntax error at end of input
            SELECT a < b ^< c                       # 42601 # syntax error at or near "<"
            SELECT '😀', a IN (^)                   # 42601 # syntax error at or near ")"
            SELECT * FROM ^select                   # 42601 # syntax error at or near "select"
            SELECT f() OVER (ROWS 1 ^AHEAD)         # 42601 # syntax error at or near "AHEAD"
            INSERT INTO t (a ^b) VALUES (1)         # 42601 # syntax error at or near "b"
            UPDATE t SET a[1^:2] = b                # 0A000 # assigning to a slice is not supported
            CREATE TABLE t (a int) ^INHERITS (u)    # 0A000 # the clause INHERITS is not supported
            CREATE TABLE t (LIKE u INCLUDING ^rows) # 42601 # syntax error at or near "rows"
            CREATE SEQUENCE s NO ^START             # 42601 # syntax error at or near "START"
            DROP TABLE t ^u                         # 42601 # syntax error at or near "u"
            """)
    void errorPointsAtTheFault(String marked, String state, String message) {
        SqlException error = catchThrowableOfType(SqlException.class, () -> parse(marked.replace("^", "")));

        assertThat(error).hasMessage(message);
        assertThat(error.state().code()).isEqualTo(state);
        assertThat(error.fields())
                .containsEntry(SqlException.Field.POSITION, "" + (marked.codePointCount(0, marked.indexOf('^')) + 1));
    }

    @ParameterizedTest
    @ValueSource(strings = {"CREATE MACRO m() AS 1", "DROP MACRO m", "CHECKPOINT"})
    void statementOfDuckDbsOwnIsLeftUnread(String sql) {
        assertThat(parse(sql)).isNull();
    }

    private static @Nullable Object parse(String sql) {
        Source source = Lexer.statement(sql);
        return DefinitionParser.parse(source)
                .<Object>map(definition -> definition)
                .or(() -> Parser.parse(source))
                .orElse(null);
    }

    /** The tree without its positions and defaults. A node that only wraps another is shown as that one. */
    private static String shape(@Nullable Object node) {
        return switch (node) {
            case null -> "";
            case Map<?, ?> map -> shape(List.copyOf(map.keySet()));
            case List<?> list -> list.stream().map(ParserTest::shape).collect(joining(","));
            case Span _ -> "";
            case Expression.Literal literal -> literal.value();
            case Expression.Name name -> String.join(".", name.parts());
            case Definition.Name name -> shape(name.parts());
            case Expression.Part part -> shape(part.value());
            case Query.Item item when item.alias() == null -> shape(item.value());
            case From.Table table when table.alias().name().isEmpty() -> shape(table.name());
            case Query query when query.isOnlyBody() -> shape(query.body());
            case Record record -> {
                String parts = Stream.of(record.getClass().getRecordComponents())
                        .filter(part -> !UNSHOWN.contains(part.getName()))
                        .map(part -> shape(record, part))
                        .filter(part -> !part.isEmpty())
                        .collect(joining(" "));
                yield parts.isEmpty() ? "" : record.getClass().getSimpleName() + "(" + parts + ")";
            }
            default -> node.toString().replaceFirst("^(false|0|DEFAULT|NOTHING)$", "");
        };
    }

    private static String shape(Record record, RecordComponent part) {
        try {
            String value = shape(part.getAccessor().invoke(record));
            return value.isEmpty() ? "" : part.getName() + (value.equals("true") ? "" : "=" + value);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("cannot read " + part, e);
        }
    }
}
