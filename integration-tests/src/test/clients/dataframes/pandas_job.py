"""pandas, through SQLAlchemy and through ADBC."""

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa
from adbc_driver_postgresql import dbapi
from frames import SAMPLE, URI, create_source, show_table
from transcript import finish, run

engine = sa.create_engine(URI)
frame = SAMPLE.to_pandas()
create_source()


def show(result: pd.DataFrame) -> None:
    print(result.shape, dict(result.dtypes), result.head(3).to_dict("records"), sep="\n")


@run
def to_sql() -> None:
    for mode, method in (("fail", None), ("append", "multi"), ("replace", None), ("delete_rows", "multi")):
        print(frame.to_sql("My Frame", engine, schema="Mart", if_exists=mode, method=method))
        show_table('"Mart"."My Frame"')
    many = pd.DataFrame({"id": range(20_000), "kind": pd.Categorical(["a", "b"] * 10_000)})
    print(many.to_sql("many", engine, index=False, chunksize=8000))
    show_table("many")


@run
def read_sql() -> None:
    show(pd.read_sql_table("My Frame", engine, schema="Mart", index_col="index"))
    show(pd.read_sql("source", engine))
    show(pd.read_sql(sa.text("SELECT * FROM source WHERE id > :n ORDER BY id"), engine, params={"n": 4990}))
    with engine.connect().execution_options(stream_results=True) as connection:
        print([len(chunk) for chunk in pd.read_sql("SELECT * FROM source", connection, chunksize=2000)])


@run
def to_sql_by_ADBC() -> None:
    with dbapi.connect(URI) as connection:
        for mode in ("fail", "append", "replace"):
            print(frame.to_sql("by_adbc", connection, if_exists=mode, index=False))
            show_table("by_adbc")


@run
def read_sql_by_ADBC() -> None:
    with dbapi.connect(URI) as connection:
        show(pd.read_sql_table("by_adbc", connection))
        show(pd.read_sql("SELECT * FROM source ORDER BY id", connection, dtype_backend="pyarrow"))


@run
def ADBC_metadata() -> None:
    with dbapi.connect(URI) as connection:
        print(connection.adbc_get_table_schema("source"), sorted(connection.adbc_get_table_types()))
        objects = connection.adbc_get_objects(catalog_filter=connection.adbc_current_catalog, table_name_filter="many")
        for catalog in objects.read_all().to_pylist():
            print([schema for schema in catalog["catalog_db_schemas"] if schema["db_schema_tables"]])


@run
def ADBC_parameters() -> None:
    with dbapi.connect(URI) as connection, connection.cursor() as cursor:
        nested = pa.table(
            {"id": [1, 2], "list": [[1, None], []], "bytes": [b"\0", None], "wait": [pd.Timedelta("1h")] * 2}
        )
        print(cursor.adbc_ingest("nested", nested, temporary=True))
        cursor.executemany("INSERT INTO nested (id, bytes) VALUES ($1, $2)", [(3, b"a"), (4, None)])
        cursor.execute("SELECT * FROM nested WHERE id <> $1 ORDER BY id", [2])
        print(cursor.fetchall(), cursor.adbc_execute_schema("SELECT price, day FROM source"))


finish()
