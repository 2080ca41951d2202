"""asyncpg, which prepares every statement and sends every value in binary."""

import asyncio
import io
import json

import asyncpg
from samples import COMPUTED, DOCUMENTS, STORED
from transcript import finish, step

COLUMNS = {**STORED, **{name: [json.dumps(d) for d in DOCUMENTS] for name in ("json", "jsonb")}}
ROWS = [(n, *(values[n] if n < len(values) else None for values in COLUMNS.values())) for n in range(5)]


async def types(db: asyncpg.Connection) -> None:
    await db.execute(f"CREATE TABLE every (n int, {', '.join(f'c{i} {name}' for i, name in enumerate(COLUMNS))})")
    insert = await db.prepare(f"INSERT INTO every VALUES ({', '.join(f'${i + 1}' for i in range(len(ROWS[0])))})")
    print([parameter.name for parameter in insert.get_parameters()])
    await insert.executemany(ROWS)
    print(*await db.fetch("SELECT * FROM every ORDER BY n"), sep="\n")
    for name, values in [*COLUMNS.items(), *COMPUTED.items()]:
        for value in values:
            print(name, repr(await db.fetchval(f"SELECT $1::{name}", value)))
    print(await db.fetch("SELECT n, (n, c8) FROM every WHERE n = ANY($1) ORDER BY n LIMIT $2", [0, 1, 2], 2))
    print(await db.fetch("SELECT * FROM unnest($1::int[], $2::text[]) u (a, b)", [1, 2], ["x", None]))
    await db.set_type_codec("jsonb", schema="pg_catalog", encoder=json.dumps, decoder=json.loads)
    print(await db.fetchval("SELECT $1::jsonb || $2", {"a": 1}, {"b": [2]}))


async def enums(db: asyncpg.Connection) -> None:
    await db.execute("CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy'); CREATE TABLE diary (m mood, past mood[])")
    await db.executemany("INSERT INTO diary VALUES ($1, $2)", [("happy", ["ok"]), ("sad", []), ("ok", None)])
    await db.copy_records_to_table("diary", records=[("sad", ["happy", None])])
    print(await db.fetch("SELECT * FROM diary WHERE m > $1 ORDER BY m", "sad"))
    try:
        await db.execute("INSERT INTO diary VALUES ($1)", "angry")
    except asyncpg.InvalidTextRepresentationError as error:
        print(error)


async def copy(db: asyncpg.Connection) -> None:
    await db.execute('CREATE SCHEMA "Other"; CREATE TABLE "Other".copied (LIKE every)')
    print(await db.copy_records_to_table("copied", schema_name="Other", records=ROWS))
    text = io.BytesIO()
    print(
        await db.copy_from_query('SELECT * FROM "Other".copied WHERE n < $1 ORDER BY n', 3, output=text, format="csv")
    )
    print(text.getvalue())
    text.seek(0)
    print(await db.copy_to_table("copied", schema_name="Other", source=text, format="csv"))


async def server_cursors(db: asyncpg.Connection) -> None:
    async with db.transaction(isolation="repeatable_read", readonly=True):
        cursor = await db.cursor("SELECT generate_series(1, $1::int) AS g", 5000)
        print(await cursor.fetchrow(), await cursor.forward(10), await cursor.fetch(2))
        print([row["n"] async for row in db.cursor("SELECT n FROM every ORDER BY n", prefetch=2)])
        print(await cursor.fetchrow())


async def transactions(db: asyncpg.Connection) -> None:
    await db.execute("CREATE TABLE ledger (id int GENERATED ALWAYS AS IDENTITY, n int UNIQUE)")
    async with db.transaction():
        print(await db.fetchmany("INSERT INTO ledger (n) VALUES ($1) RETURNING id", [(1,), (2,)]))
        try:
            async with db.transaction():
                await db.executemany("INSERT INTO ledger (n) VALUES ($1)", [(3,), (1,)])
        except asyncpg.UniqueViolationError as error:
            print(error.constraint_name, error.detail)
    for column in ("a", "b"):
        print(await db.fetch("SELECT * FROM ledger ORDER BY id"))
        await db.execute(f"ALTER TABLE ledger ADD {column} text")


async def cancel(db: asyncpg.Connection) -> None:
    try:
        await db.execute("SELECT pg_sleep(20)", timeout=0.3)
    except asyncio.TimeoutError:
        print(await db.fetchval("SELECT 'still here'"))


async def pools(_: asyncpg.Connection) -> None:
    async with asyncpg.create_pool() as pool:
        await asyncio.gather(*(pool.execute("INSERT INTO ledger (n) VALUES ($1)", n) for n in range(10, 40)))
        print(await pool.fetchrow("SELECT count(*), sum(n) FROM ledger"))


async def main() -> None:
    for part in (types, enums, copy, server_cursors, transactions, cancel, pools):
        with step(part.__name__.replace("_", " ")):
            db = await asyncpg.connect()
            await part(db)
            await db.close()


asyncio.run(main())
finish()
