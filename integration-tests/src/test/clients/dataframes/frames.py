"""What the jobs of pandas and Polars share."""

import os
from datetime import date, datetime, time, timezone
from decimal import Decimal
from urllib.parse import quote

import psycopg
import pyarrow as pa

URI = "postgresql://{PGUSER}:{password}@{PGHOST}:{PGPORT}/{PGDATABASE}".format(
    password=quote(os.environ["PGPASSWORD"], safe=""), **os.environ
)

SAMPLE = pa.table(
    {
        "id": [1, 2, 3],
        "Small One": pa.array([-5, None, 7], pa.int16()),
        "ratio": [0.1, None, float("inf")],
        "name": ['it\'s "ż"\n', None, ""],
        "flag": [True, None, False],
        "day": [date(2024, 2, 29), None, date(1900, 1, 1)],
        "at": [datetime(2024, 1, 1, 1, 2, 3, 4), None, datetime(1969, 1, 1)],
        "instant": [datetime(2024, 6, 1, tzinfo=timezone.utc), None, None],
        "clock": [time(1, 2, 3), None, time(0)],
        "price": [Decimal("12.25"), None, Decimal("-0.01")],
    }
)


def create_source() -> None:
    with psycopg.connect() as db:
        db.execute("""
            CREATE SCHEMA "Mart";
            CREATE TABLE source AS
            SELECT g AS id, g::int2 AS small, g * 10000000000 AS big, (g / 4.0)::real AS single, g / 8::float8 AS wide,
                (g / 3.0)::numeric(10,2) AS price, nullif(g % 3, 0) = 1 AS flag, ('n' || g)::varchar(9) AS name,
                'c'::char(2) AS code, date '2024-01-01' + g AS day, timestamp '2024-01-01' + g * interval '1 min' AS at,
                timestamptz '2024-01-01 00:00+02' AS instant, time '01:02:03' AS clock, md5(g::text)::uuid AS key,
                jsonb_build_object('g', g) AS document, ARRAY[g, 1] AS numbers, ARRAY['a', g::text] AS words,
                int4send(g) AS bytes
            FROM generate_series(1, 5000) g""")


def show_table(name: str) -> None:
    """What a write has left, as another client finds it."""
    with psycopg.connect() as db:
        cursor = db.execute(f"SELECT *, count(*) OVER () FROM {name} ORDER BY id LIMIT 6")
        print([(column.name, column.type_display) for column in cursor.description], *cursor, sep="\n")
