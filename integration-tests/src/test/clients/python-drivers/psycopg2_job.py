"""psycopg2, which writes its parameters into the text of the statement."""

import io
from concurrent.futures import ThreadPoolExecutor

import psycopg2
from psycopg2 import errors, extras, pool
from samples import COMPUTED, DOCUMENTS, STORED
from transcript import finish, run

extras.register_uuid()
db = psycopg2.connect("")
db.autocommit = True
cursor = db.cursor()
COLUMNS = {**STORED, **{name: [extras.Json(d) for d in DOCUMENTS] for name in ("json", "jsonb")}}
ROWS = [(n, *(values[n] if n < len(values) else None for values in COLUMNS.values())) for n in range(5)]


def plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return [plain(element) for element in value]
    return bytes(value) if isinstance(value, memoryview) else value


def show(query: str, *parameters: object) -> None:
    cursor.execute(query, parameters or None)
    print(*plain(cursor.fetchall()), sep="\n")


@run
def types() -> None:
    cursor.execute(f"CREATE TABLE every (n int, {', '.join(f'c{i} {name}' for i, name in enumerate(COLUMNS))})")
    cursor.executemany(f"INSERT INTO every VALUES ({', '.join(['%s'] * len(ROWS[0]))})", ROWS)
    show("SELECT * FROM every ORDER BY n")
    print([tuple(column) for column in cursor.description])
    for name, values in [*COLUMNS.items(), *COMPUTED.items()]:
        for value in values:
            show(f"SELECT CAST(%s AS {name})", value)
    show("SELECT n FROM every WHERE n IN %s AND n = ANY(%s) ORDER BY n", (1, 2), [2, 3])


@run
def batches() -> None:
    extras.execute_values(cursor, "INSERT INTO every VALUES %s", ROWS)
    cursor.execute('CREATE TABLE "Stock" (id int PRIMARY KEY, amount numeric(8,2), note text)')
    upsert = 'INSERT INTO "Stock" VALUES %s ON CONFLICT (id) DO UPDATE SET amount = excluded.amount RETURNING id'
    for start in (0, 150):
        rows = [(n, n / 4 + start, None) for n in range(start, start + 250)]
        print(len(extras.execute_values(cursor, upsert, rows, fetch=True)))
    update = 'UPDATE "Stock" s SET note = v.note FROM (VALUES %s) v (id, note) WHERE s.id = v.id'
    extras.execute_values(cursor, update, [(1, "a"), (2, None)])
    extras.execute_batch(cursor, 'DELETE FROM "Stock" WHERE id = %(id)s', [{"id": n} for n in range(5, 9)])
    show('SELECT count(*), sum(amount), count(note) FROM "Stock"')
    cursor.callproc("upper", ["called"])
    print(cursor.fetchall())


@run
def copy() -> None:
    text = io.StringIO()
    cursor.copy_expert("COPY (SELECT * FROM every ORDER BY n) TO STDOUT WITH CSV HEADER", text)
    print(text.getvalue())
    text.seek(0)
    cursor.copy_expert("COPY every FROM STDIN WITH CSV HEADER", text)
    print(cursor.rowcount)
    cursor.execute("CREATE TABLE pairs (a int, b text)")
    cursor.copy_from(io.StringIO("1|x\n2|\n"), "pairs", sep="|", null="", columns=("a", "b"))
    text = io.StringIO()
    cursor.copy_to(text, "pairs")
    print(text.getvalue())


@run
def server_cursors() -> None:
    with psycopg2.connect("") as reader, reader.cursor("named", cursor_factory=extras.RealDictCursor) as named:
        named.itersize = 64
        named.execute('SELECT * FROM "Stock" WHERE id > %s ORDER BY id', [0])
        print(named.fetchone(), sum(row["amount"] for row in named))
    with db.cursor("held", withhold=True, scrollable=True) as held:
        held.execute("SELECT a FROM pairs ORDER BY a")
        print(held.fetchall())
        held.scroll(0, "absolute")
        print(held.fetchone())


@run
def transactions() -> None:
    try:
        with db:
            cursor.execute("DELETE FROM pairs")
            cursor.execute('INSERT INTO "Stock" VALUES (1)')
    except errors.UniqueViolation as error:
        print(error.pgcode, error.pgerror)
    db.set_session(isolation_level="REPEATABLE READ", readonly=True)
    show("SELECT count(*), current_setting('transaction_read_only') FROM pairs")
    db.reset()
    db.autocommit = True


@run
def LATIN1() -> None:
    with psycopg2.connect("", client_encoding="LATIN1") as latin, latin.cursor() as reader:
        reader.execute("SELECT %s, length(%s)", ["é", "é"])
        print(reader.fetchone())


@run
def pools() -> None:
    connections = pool.ThreadedConnectionPool(2, 4, "")

    def write(n: int) -> None:
        connection = connections.getconn()
        with connection, connection.cursor() as writer:
            writer.execute("INSERT INTO pairs VALUES (%s)", [n])
        connections.putconn(connection)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(20)))
    show("SELECT count(*), sum(a) FROM pairs")


finish()
