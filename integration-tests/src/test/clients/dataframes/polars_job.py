"""Polars, through connectorx, ADBC and SQLAlchemy."""

import polars as pl
import sqlalchemy as sa
from frames import SAMPLE, URI, create_source, show_table
from transcript import finish, run

QUERY = "SELECT * FROM source ORDER BY id"
frame = pl.DataFrame(SAMPLE)
create_source()


def show(result: pl.DataFrame) -> None:
    print(result.shape, result.schema, result.sort(result.columns[0]).head(3).rows(), sep="\n")


def write(engine: str) -> None:
    for mode in ("fail", "append", "replace"):
        print(frame.write_database(f"by_{engine}", URI, engine=engine, if_table_exists=mode))
        show_table(f"by_{engine}")


@run
def reads_by_connectorx() -> None:
    for protocol in ("binary", "cursor"):
        show(pl.read_database_uri(QUERY, URI, protocol=protocol))
    for protocol in ("csv", "simple"):
        show(pl.read_database_uri("SELECT id, name, flag, price, day, at FROM source", URI, protocol=protocol))
    show(pl.read_database_uri("SELECT flag, count(*), sum(big), avg(price) FROM source GROUP BY 1", URI))


@run
def partitioned_reads() -> None:
    show(pl.read_database_uri("SELECT * FROM source", URI, partition_on="id", partition_num=4))


@run
def reads_by_ADBC() -> None:
    show(pl.read_database_uri(QUERY, URI, engine="adbc"))


@run
def reads_by_SQLAlchemy() -> None:
    with sa.create_engine(URI).connect() as connection:
        batches = pl.read_database("SELECT id, price, day FROM source", connection, iter_batches=True, batch_size=2000)
        show(pl.concat(batches))


@run
def writes_by_SQLAlchemy() -> None:
    write("sqlalchemy")


@run
def bulk_ingest_by_ADBC() -> None:
    write("adbc")
    many = pl.select(id=pl.int_range(500_000)).with_columns(
        name=pl.format("n{}", "id"), pair=pl.concat_list("id", "id")
    )
    print(many.write_database("Mart.many", URI, engine="adbc"))
    show_table('"Mart".many')


finish()
