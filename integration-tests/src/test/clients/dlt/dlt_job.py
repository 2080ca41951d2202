"""dlt's PostgreSQL destination: each write disposition twice, with a change of schema between the loads."""

import os
from datetime import date, datetime, time, timezone
from decimal import Decimal
from typing import Any

import dlt
from transcript import finish, run

URI = "postgresql://{PGUSER}:{PGPASSWORD}@{PGHOST}:{PGPORT}/{PGDATABASE}".format(**os.environ)


def open_pipeline(folder: str) -> dlt.Pipeline:
    return dlt.pipeline("shop", folder, destination=dlt.destinations.postgres(URI), dataset_name="shop_data")


pipeline = open_pipeline("pipelines")


def orders(ids: range, **more: Any) -> list[dict[str, Any]]:
    return [
        {
            "id": n,
            "Customer Name": None if n == 2 else f"O'Neil \\ ż\n{n}",
            "price": Decimal("1.25") * n,
            "ratio": n / 3,
            "paid": n % 2 == 0,
            "day": date(2024, 1, n),
            "clock": time(n, 30),
            "at": datetime(2024, 1, n, tzinfo=timezone.utc),
            "raw": bytes([64 + n]),
            "extra": {"a": [n, None]},
            "address": {"city": "Oslo"},
            "items": [{"sku": f"{n}-{i}"} for i in range(2)],
            **more,
        }
        for n in ids
    ]


def show(table: str) -> None:
    with pipeline.sql_client() as client:
        columns = client.execute_sql(
            "SELECT column_name, data_type, is_nullable FROM information_schema.columns"
            " WHERE table_schema = 'shop_data' AND table_name = %s ORDER BY ordinal_position",
            table,
        )
        print(columns)
        names = ", ".join(f'"{name}"' for name, *_ in columns if not name.startswith("_dlt"))
        rows = client.execute_sql(f"SELECT {names} FROM {table}")
        print(*sorted(str([bytes(v) if isinstance(v, memoryview) else v for v in row]) for row in rows), sep="\n")


def load_twice(table: str, **options: Any) -> None:
    for rows in (orders(range(1, 4)), orders(range(3, 6), coupon="new", ratio="high")):
        pipeline.run(rows, table_name=table, columns={"extra": {"data_type": "json"}}, **options)
        show(table)
        show(f"{table}__items")


@run
def append() -> None:
    load_twice("appended")


@run
def replace() -> None:
    for strategy in ("truncate-and-insert", "insert-from-staging", "staging-optimized"):
        os.environ["DESTINATION__REPLACE_STRATEGY"] = strategy
        load_twice(strategy.replace("-", "_"), write_disposition="replace")
    del os.environ["DESTINATION__REPLACE_STRATEGY"]


@run
def merge() -> None:
    load_twice("merged", write_disposition="merge", primary_key="id")


@run
def upsert() -> None:
    load_twice("upserted", write_disposition={"disposition": "merge", "strategy": "upsert"}, primary_key="id")


@run
def SCD2() -> None:
    load_twice("history", write_disposition={"disposition": "merge", "strategy": "scd2"})


@run
def CSV_files() -> None:
    load_twice("copied", loader_file_format="csv")


@run
def incremental_state() -> None:
    @dlt.resource(primary_key="id")
    def events(last: int, cursor: Any = dlt.sources.incremental("id")) -> Any:  # noqa: B008
        print("from", cursor.last_value)
        yield [{"id": n} for n in range(last)]

    pipeline.run(events(3))
    open_pipeline("restored").run(events(5))
    show("events")


@run
def refresh() -> None:
    again = open_pipeline("restored")
    again.run([{"id": 1, "only": "this"}], table_name="appended", refresh="drop_sources")
    show("appended")


finish()
