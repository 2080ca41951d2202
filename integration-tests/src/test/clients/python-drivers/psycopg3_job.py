"""psycopg 3, with its pool."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from enum import Enum
from threading import Timer

import psycopg
from psycopg import errors, sql
from psycopg.rows import dict_row
from psycopg.types import TypeInfo
from psycopg.types.enum import EnumInfo, register_enum
from psycopg.types.json import Json, Jsonb
from psycopg_pool import ConnectionPool
from samples import COMPUTED, DOCUMENTS, STORED
from transcript import finish, run

db = psycopg.connect(autocommit=True)
BPCHAR = psycopg.postgres.types["bpchar"].oid
COLUMNS = {**STORED, "json": [Json(d) for d in DOCUMENTS], "jsonb": [Jsonb(d) for d in DOCUMENTS]}
ROWS = [(n, *(values[n] if n < len(values) else None for values in COLUMNS.values())) for n in range(5)]


def show(query: str, *parameters: object) -> None:
    print(db.execute(query, parameters or None).fetchall())


@run
def types() -> None:
    db.execute(f"CREATE TABLE every (n int, {', '.join(f'c{i} {name}' for i, name in enumerate(COLUMNS))})")
    for mark, binary in (("%s", False), ("%t", False), ("%b", True)):
        with db.transaction(force_rollback=mark != "%b"), db.cursor(binary=binary) as cursor:
            cursor.executemany(f"INSERT INTO every VALUES ({', '.join([mark] * len(ROWS[0]))})", ROWS)
            print(*cursor.execute("SELECT * FROM every ORDER BY n"), sep="\n")
            print([(c.type_display, c.display_size, c.precision, c.scale) for c in cursor.description])
        for name, values in [*COLUMNS.items(), *COMPUTED.items()]:
            for value in values:
                print(name, db.execute(f"SELECT {mark}::{name}", [value], binary=binary).fetchone())
    show("SELECT n FROM every WHERE n = ANY(%s) AND c8 LIKE %s ORDER BY n", [0, 1, 9], "it%")
    show("SELECT %s, %s, %s, ROW(1, 'a b')", 2**70, None, "text")
    show("SELECT %s::text", Decimal("-0.01"))
    print(TypeInfo.fetch(db, "jsonb"), TypeInfo.fetch(db, "absent"))


@run
def enums() -> None:
    mood = Enum("Mood", "sad ok happy")
    db.execute("CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy')")
    db.execute("CREATE TABLE diary (m mood, past mood[])")
    with psycopg.connect() as connection:
        info = EnumInfo.fetch(connection, "mood")
        print(info.labels)
        register_enum(info, connection, mood)
        for mark, value in (("%t", mood.happy), ("%b", mood.sad)):
            connection.execute(f"INSERT INTO diary VALUES ({mark}, {mark})", [value, [value, mood.ok]])
        for binary in (False, True):
            print(connection.execute("SELECT * FROM diary ORDER BY m", binary=binary).fetchall())


@run
def copy() -> None:
    db.execute("CREATE TABLE copied (LIKE every)")
    oids = [column.type_code for column in db.execute("SELECT * FROM every LIMIT 0").description]
    for form in ("text", "binary"):
        with db.transaction(force_rollback=True), db.cursor() as cursor:
            with cursor.copy(f"COPY copied FROM STDIN (FORMAT {form})") as target:
                if form == "binary":
                    target.set_types(["text" if oid == BPCHAR else oid for oid in oids])
                for row in ROWS:
                    target.write_row(row)
            print(cursor.rowcount)
            with cursor.copy(f"COPY (SELECT * FROM copied ORDER BY n) TO STDOUT (FORMAT {form})") as source:
                source.set_types(oids)
                print(*source.rows(), sep="\n")
    try:
        with db.cursor().copy("COPY copied (n) FROM STDIN") as target:
            target.write_row([1])
            raise KeyError("given up")
    except KeyError:
        show("SELECT count(*) FROM copied")


@run
def server_cursors() -> None:
    with db.transaction(), db.cursor("a cursor", row_factory=dict_row) as cursor:
        cursor.execute("SELECT g, g::text AS t FROM generate_series(1, %s::int) g", [5000])
        print(cursor.fetchone(), cursor.fetchmany(2))
        cursor.scroll(10)
        print(sum(row["g"] for row in cursor), cursor.rownumber)
    with db.cursor("held", scrollable=True, withhold=True, binary=True) as cursor:
        cursor.execute("SELECT n FROM every ORDER BY n")
        print(cursor.fetchall())
        cursor.scroll(1, "absolute")
        print(cursor.fetchone())
        cursor.scroll(-2)
        print(cursor.fetchone())
    print(sum(row[0] for row in db.cursor().stream("SELECT generate_series(1, 3000)")))


@run
def pipelines() -> None:
    table = sql.Identifier('Odd "name"')
    db.execute(sql.SQL("CREATE TABLE {} (id serial PRIMARY KEY, v text UNIQUE)").format(table))
    insert = sql.SQL("INSERT INTO {} (v) VALUES (%s) RETURNING id").format(table)
    with db.pipeline():
        cursors = [db.execute(insert, [value]) for value in "abc"]
    print([cursor.fetchone() for cursor in cursors])
    try:
        with db.pipeline():
            for value in "dae":
                db.execute(insert, [value])
    except errors.UniqueViolation as error:
        print(error.diag.constraint_name, error.diag.table_name, error.diag.message_detail)
    cursor = db.cursor()
    cursor.executemany(insert, [["x"], ["y"]], returning=True)
    # A failed batch may leave a wider gap in a sequence than PostgreSQL does.
    print([result.fetchone()[0] > 3 for result in cursor.results()])
    print(db.execute(sql.SQL("SELECT v FROM {} ORDER BY id").format(table)).fetchall())


@run
def transactions() -> None:
    db.execute("CREATE TABLE ledger (n int NOT NULL)")
    with db.transaction():
        db.execute("INSERT INTO ledger VALUES (1)")
        try:
            with db.transaction():
                db.execute("INSERT INTO ledger VALUES (2)")
                db.execute("INSERT INTO ledger VALUES (NULL)")
        except errors.NotNullViolation as error:
            print(error.diag.column_name)
        for n in range(8):
            show("SELECT sum(n) + %s FROM ledger", n)
    with psycopg.connect() as reader:
        reader.read_only = True
        reader.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        try:
            reader.execute("DELETE FROM ledger")
        except errors.ReadOnlySqlTransaction:
            print(reader.info.transaction_status.name)


@run
def cancel() -> None:
    timer = Timer(0.3, db.cancel_safe)
    timer.start()
    try:
        db.execute("SELECT pg_sleep(20)")
    except errors.QueryCanceled as error:
        print(error)
    timer.join()


@run
def pools() -> None:
    def write(n: int) -> None:
        with pool.connection() as connection:
            connection.execute("INSERT INTO ledger VALUES (%s)", [n])

    with ConnectionPool(min_size=3, check=ConnectionPool.check_connection) as pool, ThreadPoolExecutor(6) as threads:
        list(threads.map(write, range(12)))

    async def read() -> None:
        async with await psycopg.AsyncConnection.connect() as connection:
            print(await (await connection.execute("SELECT count(*), sum(n) FROM ledger")).fetchall())

    asyncio.run(read())


finish()
