"""Values of each type that a table of the lake can hold, with the extremes of each."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

UTC = timezone.utc
KEY = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
DOCUMENTS: list[Any] = [{"b": [1, 2.5, None], "a": {"é": "x\ny"}}, [], "text", 3]

STORED: dict[str, list[Any]] = {
    "boolean": [True, False],
    "smallint": [-32768, 32767],
    "integer": [-(2**31), 2**31 - 1],
    "bigint": [-(2**63), 2**63 - 1],
    "real": [1.5, float("inf")],
    "double precision": [0.1, -1e300, float("nan")],
    "numeric(12,3)": [Decimal("-123456789.120"), Decimal(0)],
    "numeric": [Decimal("12345678901234567890.123456789"), Decimal("1E-7")],
    "text": ["", 'it\'s \\ \t "ż" 🦆\n%s $1'],
    "varchar(5)": ["abcde"],
    "char(4)": ["ab"],
    "bytea": [b"", bytes(range(256))],
    "date": [date(1, 1, 2), date(2024, 2, 29)],
    "time": [time(0), time(23, 59, 59, 999999)],
    "timetz": [time(1, 2, 3, tzinfo=UTC)],
    "timestamp": [datetime(1969, 12, 31, 23, 59, 59, 1)],
    "timestamptz": [datetime(2024, 6, 1, 12, tzinfo=timezone(timedelta(hours=5, minutes=30)))],
    "interval": [timedelta(days=400, seconds=5, milliseconds=250), timedelta(0)],
    "uuid": [KEY],
    "integer[]": [[1, None, 3], []],
    "bigint[][]": [[[1, 2], [3, 4]]],
    "text[]": [["a,b", None, "NULL", '"{}\\', ""]],
    "numeric(6,2)[]": [[Decimal("1.50"), None]],
    "double precision[]": [[0.5, 1e100]],
    "boolean[]": [[True, None]],
    "date[]": [[date(2020, 1, 1)]],
    "timestamptz[]": [[datetime(2020, 1, 1, tzinfo=UTC)]],
    "uuid[]": [[KEY]],
    "bytea[]": [[b"\x00\\", None]],
}

COMPUTED: dict[str, list[Any]] = {
    "numeric": [Decimal("1.500"), Decimal(10**30)],
    "interval": [timedelta(days=-3, microseconds=7)],
    "timetz": [time(1, 2, 3, tzinfo=timezone(timedelta(hours=-7)))],
    "oid": [4_000_000_000],
    "name": ["a name"],
}
