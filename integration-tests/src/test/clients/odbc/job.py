"""Uses psqlODBC as Excel and Tableau do, on the server in PG*, which holds shop.sql."""

import datetime
import decimal
import os
import uuid
from collections.abc import Callable, Iterable

import pyodbc

pyodbc.pooling = False


def connect(options: str = "") -> pyodbc.Connection:
    return pyodbc.connect(
        "Driver={{PostgreSQL Unicode}};Server={PGHOST};Port={PGPORT};Database={PGDATABASE};"
        "Uid={PGUSER};Pwd={PGPASSWORD};".format(**os.environ)
        + options
    )


def show(rows: Iterable[pyodbc.Row]) -> None:
    for row in rows:
        print(tuple(row))


def step(name: str, options: str = "") -> Callable[[Callable[[pyodbc.Cursor], None]], None]:
    def run(body: Callable[[pyodbc.Cursor], None]) -> None:
        print("==", name)
        connection = connect(options)
        try:
            body(connection.cursor())
        except pyodbc.Error as error:
            print("failed:", error)
        connection.close()

    return run


@step("catalog calls")
def catalog(cursor: pyodbc.Cursor) -> None:
    for item in (pyodbc.SQL_DBMS_NAME, pyodbc.SQL_MAX_IDENTIFIER_LEN, pyodbc.SQL_DEFAULT_TXN_ISOLATION):
        print(cursor.connection.getinfo(item))
    show(cursor.tables())
    show(cursor.tables(schema="sales", tableType="VIEW"))
    show(cursor.tables(catalog="", schema="%", table=""))
    for schema, table in [("public", "customers"), ("public", "samples"), ("sales", "_rder%")]:
        # The driver's own last columns have the table's OID.
        show(row[:20] for row in cursor.columns(schema=schema, table=table))
    show(cursor.primaryKeys("Order Lines", schema="sales"))
    show(cursor.foreignKeys(table="customers", schema="public"))
    show(cursor.foreignKeys(foreignTable="Order Lines", foreignSchema="sales"))
    show(cursor.statistics("customers", schema="public"))
    show(cursor.statistics("orders", schema="sales"))
    show(cursor.rowIdColumns("customers", schema="public"))
    show(cursor.rowVerColumns("customers", schema="public"))
    show(cursor.procedures(schema="public"))
    show(cursor.procedureColumns(schema="public"))
    show(cursor.getTypeInfo(pyodbc.SQL_INTEGER))


@step("read every type")
def read(cursor: pyodbc.Cursor) -> None:
    for table in ("customers", "samples"):
        show(cursor.execute(f"SELECT * FROM {table} ORDER BY 1"))
        print([column[:6] for column in cursor.description])


@step("a view's computed numeric")
def view(cursor: pyodbc.Cursor) -> None:
    show(cursor.execute("SELECT * FROM best ORDER BY 1"))
    print(cursor.description)


@step("nullable columns")
def nullable(cursor: pyodbc.Cursor) -> None:
    print([column[6] for column in cursor.execute("SELECT * FROM customers").description])


@step("parameters")
def parameters(cursor: pyodbc.Cursor) -> None:
    cursor.execute(
        "CREATE TABLE given (n int, big bigint, t text, d date, at timestamp, c time, x numeric(9,3), f float8,"
        " b bool, raw bytea, u uuid)"
    )
    moment = datetime.datetime(2024, 2, 29, 1, 2, 3, 456000)
    row = (1, 2**40, "é'\\?", moment.date(), moment, datetime.time(1, 2), decimal.Decimal("1.250"), 0.1, True)
    rows = [(*row, b"\0\xff", uuid.UUID(int=7)), (None,) * 11]
    insert = f"INSERT INTO given VALUES ({', '.join('?' * 11)})"
    cursor.executemany(insert, rows)
    cursor.fast_executemany = True
    cursor.executemany("INSERT INTO given (n, t, at) VALUES (?, ?, ?)", [(n, f"t{n}", moment) for n in range(2, 6)])
    cursor.commit()
    show(cursor.execute("SELECT * FROM given ORDER BY n"))
    show(cursor.execute("SELECT n FROM given WHERE t LIKE ? AND at >= ? ORDER BY n LIMIT ?", "t%", moment, 2))
    print(cursor.execute("UPDATE given SET x = x + ? WHERE n < ?", decimal.Decimal("0.5"), 3).rowcount)


@step("escapes")
def escapes(cursor: pyodbc.Cursor) -> None:
    show(
        cursor.execute(
            "SELECT {fn ucase(email)}, {fn year(placed)}, {fn ifnull(name, '-')}, {fn locate('@', email)},"
            " {fn left(email, 2)}, {fn dayofweek(placed)}, {fn concat(status, '!')}, {fn truncate(total, 1)}"
            " FROM {oj customers c LEFT OUTER JOIN sales.orders o ON o.customer = c.id}"
            " WHERE placed < {d '2024-01-05'} AND placed > {ts '2024-01-01 00:00:00'} ORDER BY o.id"
        )
    )


@step("default savepoints")
def savepoints(cursor: pyodbc.Cursor) -> None:
    cursor.execute("CREATE TABLE kept (n int PRIMARY KEY)")
    for value in (1, 1, 2, None, 3):
        try:
            cursor.execute("INSERT INTO kept VALUES (?)", value)
        except pyodbc.Error as error:
            print(error.args[0])
    try:
        cursor.execute("SELECT 1 / (n - 1) FROM kept")
    except pyodbc.Error as error:
        print(error.args[0])
    cursor.commit()
    cursor.execute("DELETE FROM kept")
    cursor.rollback()
    show(cursor.execute("SELECT n FROM kept ORDER BY n"))


@step("declare/fetch", "UseDeclareFetch=1;Fetch=40")
def fetch(cursor: pyodbc.Cursor) -> None:
    cursor.execute("SELECT id, total FROM sales.orders WHERE id > ? ORDER BY id", 5)
    show(cursor.fetchmany(2))
    show(cursor.connection.execute("SELECT count(*) FROM customers"))
    cursor.skip(100)
    cursor.commit()
    rest = cursor.fetchall()
    print(len(rest), rest[0], rest[-1])


@step("temporary tables and timeouts")
def temporary(cursor: pyodbc.Cursor) -> None:
    cursor.connection.autocommit = True
    cursor.execute('CREATE LOCAL TEMPORARY TABLE "#probe" ("COL" integer) ON COMMIT PRESERVE ROWS')
    cursor.execute('INSERT INTO "#probe" VALUES (?)', 1)
    cursor.execute('SELECT * INTO TEMPORARY "#copy" FROM "#probe"')
    show(cursor.execute('SELECT * FROM "#copy"'))
    cursor.execute("SET statement_timeout = 1000")
    try:
        cursor.connection.execute("SELECT pg_sleep(60)")
    except pyodbc.Error as error:
        print(error.args[0])
