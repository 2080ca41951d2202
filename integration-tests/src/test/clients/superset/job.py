"""Works a running Superset through the API that its pages use, and prints the answers."""

import json
import os
from typing import Any

import psycopg2
import requests

SUPERSET = f"http://127.0.0.1:{os.environ['SUPERSET_PORT']}/api/v1/"
TABLES = """
CREATE SCHEMA "Sales";
CREATE TABLE "Sales".shops (id serial PRIMARY KEY, name varchar(20) NOT NULL UNIQUE);
INSERT INTO "Sales".shops (name) VALUES ('North'), ('Søuth 100%');
CREATE TABLE "Sales"."Order Lines" (id bigint PRIMARY KEY, shop int REFERENCES "Sales".shops, "Product" text,
    placed timestamp, paid timestamptz, due date, epoch bigint, total numeric(10,2) DEFAULT 0, weight float8,
    gift boolean, details jsonb, tags text[], token uuid, wait interval, opens time, code char(3));
CREATE INDEX by_day ON "Sales"."Order Lines" (placed DESC, shop);
COMMENT ON TABLE "Sales"."Order Lines" IS 'What was sold';
COMMENT ON COLUMN "Sales"."Order Lines".total IS 'With tax';
INSERT INTO "Sales"."Order Lines"
SELECT n, n % 2 + 1, (ARRAY['tea', 'O''Mug', NULL])[n % 3 + 1], t, t, t, extract(epoch FROM t), n * 1.25, n / 4.0,
    nullif(n % 3, 2) = 0, jsonb_build_object('n', n), ARRAY['a', n::text], md5(n::text)::uuid, n * interval '1 hour',
    t::time, 'c'
FROM generate_series(1, 24) n,
    LATERAL (SELECT timestamp '2023-12-30 22:58:41.5' + n * n * n * n * interval '107 s' t) s;
CREATE VIEW "Sales".gifts AS SELECT id, placed, total FROM "Sales"."Order Lines" WHERE gift;
CREATE MATERIALIZED VIEW "Sales".totals AS SELECT shop, count(*) FROM "Sales"."Order Lines" GROUP BY shop
"""
# Superset logs in as this user, who cannot read the table in the schema raw.
MEMBER = os.environ["PGDATABASE"] + "_bi"
GRANTS = f"""
CREATE SCHEMA raw;
CREATE TABLE raw.salaries (amount int);
CREATE USER {MEMBER} PASSWORD 'charts';
GRANT USAGE ON SCHEMA raw TO {MEMBER};
GRANT USAGE, CREATE ON SCHEMA "Sales" TO {MEMBER};
GRANT SELECT ON ALL TABLES IN SCHEMA "Sales" TO {MEMBER};
GRANT UPDATE (name) ON "Sales".shops TO {MEMBER}
"""
session = requests.Session()


def api(method: str, path: str, body: Any = None, **options: Any) -> Any:
    response = session.request(method, SUPERSET + path, json=body, **options)
    if not response.ok:
        raise RuntimeError(f"{method} {path}: {response.status_code} {response.text}")
    return response.json()


def sql(statements: str) -> None:
    connection = psycopg2.connect("")
    with connection, connection.cursor() as cursor:
        cursor.execute(statements)
    connection.close()


def show(*values: Any) -> None:
    print(*(json.dumps(value, sort_keys=True, ensure_ascii=False) for value in values))


def metric(expression: str) -> dict[str, str]:
    return {"expressionType": "SQL", "sqlExpression": expression, "label": expression}


def axis(column: str, grain: str) -> dict[str, str]:
    return {
        "columnType": "BASE_AXIS",
        "expressionType": "SQL",
        "sqlExpression": column,
        "label": column,
        "timeGrain": grain,
    }


def chart(dataset: int, *queries: dict[str, Any]) -> None:
    body = {"datasource": {"type": "table", "id": dataset}, "queries": queries, "force": True}
    for result in api("POST", "chart/data", body)["result"]:
        show(result["colnames"], result["coltypes"], sorted(result["data"], key=str))


def add_database() -> int:
    print("== add the database")
    server = {"host": os.environ["PGHOST"], "port": int(os.environ["PGPORT"]), "database": os.environ["PGDATABASE"]}
    parameters = {**server, "username": MEMBER, "password": "charts"}
    form = {"engine": "postgresql", "configuration_method": "dynamic_form", "parameters": parameters}
    show(api("POST", "database/validate_parameters/", form))
    # A user made by SQL exists in one tenant only, so for another name it is the login that fails.
    owner = {"username": os.environ["PGUSER"], "password": os.environ["PGPASSWORD"]}
    for wrong in ({"password": "wrong"}, owner | {"database": "absent"}):
        refusal = session.post(
            SUPERSET + "database/validate_parameters/", json={**form, "parameters": parameters | wrong}
        )
        show([error["error_type"] for error in refusal.json()["errors"]])
    rights = {"allow_dml": True, "allow_ctas": True, "allow_cvas": True, "extra": '{"allow_file_upload": true}'}
    name = "{database} at {port}".format(**server)
    database: int = api("POST", "database/", {"database_name": name, "allow_file_upload": True, **form, **rights})["id"]
    show(sorted(api("GET", f"database/{database}/schemas/")["result"]))
    show(api("GET", f"database/{database}/tables/?q=(schema_name:Sales)")["result"])
    for table in ("Order Lines", "shops", "gifts", "totals"):
        show(api("GET", f"database/{database}/table_metadata/", params={"schema": "Sales", "name": table}))
    return database


def show_columns(dataset: int) -> list[dict[str, Any]]:
    columns: list[dict[str, Any]] = api("GET", f"dataset/{dataset}")["result"]["columns"]
    show(sorted([column["column_name"], column["type"], column["is_dttm"]] for column in columns))
    return columns


def sync_dataset(database: int) -> int:
    print("== sync a dataset")
    dataset: int = api("POST", "dataset/", {"database": database, "schema": "Sales", "table_name": "Order Lines"})["id"]
    show_columns(dataset)
    sql('ALTER TABLE "Sales"."Order Lines" ADD note varchar(9), DROP code')
    api("PUT", f"dataset/{dataset}/refresh")
    columns = [{"id": column["id"], "column_name": column["column_name"]} for column in show_columns(dataset)]
    next(c for c in columns if c["column_name"] == "epoch").update(is_dttm=True, python_date_format="epoch_s")
    api("PUT", f"dataset/{dataset}", {"columns": columns})
    show(sorted(api("GET", f"datasource/table/{dataset}/column/Product/values/")["result"], key=str))
    query = 'SELECT s.name, l.placed, l.total / 3 AS third FROM "Order Lines" l JOIN shops s ON s.id = l.shop'
    virtual = api("POST", "dataset/", {"database": database, "schema": "Sales", "table_name": "joined", "sql": query})[
        "id"
    ]
    show_columns(virtual)
    chart(virtual, {"columns": ["name"], "metrics": [metric("round(sum(third), 4)")]})
    return dataset


def sql_lab(database: int) -> None:
    print("== SQL Lab")
    target = {"database_id": database, "schema": "Sales"}
    for request in (
        {"sql": 'SELECT * FROM "Order Lines" ORDER BY id', "queryLimit": 3},
        {"sql": "WITH g AS (SELECT * FROM gifts) SELECT id, sum(total) OVER (ORDER BY id) FROM g ORDER BY 1"},
        {"sql": "UPDATE shops SET name = upper(name) WHERE name LIKE 'N%'; SELECT * FROM shops ORDER BY id"},
        {"sql": "SELECT * FROM gifts", "select_as_cta": True, "ctas_method": "TABLE", "tmp_table_name": "saved"},
        {"sql": "SELECT max(id) FROM saved", "select_as_cta": True, "ctas_method": "VIEW", "tmp_table_name": "latest"},
        {"sql": "SELECT * FROM latest"},
    ):
        result = api("POST", "sqllab/execute/", target | request)
        show(result["status"], result["columns"], result["data"])
    for mistake in ("SELECT nothing FROM shops", "SELECT * FROM nowhere", "SELECT 1 / 0", "SELECT * FROM raw.salaries"):
        errors = session.post(SUPERSET + "sqllab/execute/", json=target | {"sql": mistake}).json()["errors"]
        show([(error["error_type"], error["message"]) for error in errors])
    print("== cost estimate")
    show([sorted(cost) for cost in api("POST", "sqllab/estimate/", target | {"sql": "SELECT * FROM shops"})["result"]])


def charts(dataset: int) -> None:
    print("== each time grain")
    grains = [grain for grain, _ in api("GET", f"dataset/{dataset}")["result"]["time_grain_sqla"] if grain]
    show(grains)
    for column in ("placed", "paid", "due", "epoch"):
        period = [{"col": column, "op": "TEMPORAL_RANGE", "val": "2023-12-31 : 2025-01-01"}]
        # PostgreSQL refuses to take minutes or seconds from a date.
        axes = [axis(column, grain) for grain in grains if column != "due" or not grain.startswith("PT")]
        chart(dataset, *({"columns": [one], "metrics": [metric("sum(total)")], "filters": period} for one in axes))
    print("== filters and series limits")
    measures = [metric(m) for m in ("count(*)", "avg(total)", "max(weight)", 'count(DISTINCT "Product")')]
    tests = [
        ("Product", "IN", ["O'Mug", None]),
        ("Product", "ILIKE", "T%"),
        ("gift", "IS TRUE", None),
        ("total", ">=", 9.5),
    ]
    chart(dataset, *({"metrics": measures, "filters": [{"col": c, "op": op, "val": v}]} for c, op, v in tests))
    top = {"series_columns": ["shop"], "series_limit": 1, "series_limit_metric": measures[1]}
    chart(dataset, {"columns": [axis("placed", "P3M"), "shop"], "metrics": measures, **top})
    chart(
        dataset,
        {"columns": ["gift"], "metrics": measures, "extras": {"having": "count(*) > 1", "where": "details ? 'n'"}},
    )


def upload(database: int) -> None:
    print("== CSV upload")
    for mode in ("fail", "append", "replace", "append"):
        form = {
            "type": "csv",
            "schema": "Sales",
            "table_name": "Uploaded",
            "already_exists": mode,
            "column_dates": "Day",
        }
        file = ("rows.csv", "Day,name,amount,ok\n2024-01-02,a'b,1.5,true\n2024-01-03,,,false\n")
        show(api("POST", f"database/{database}/upload/", data=form, files={"file": file}))
    result = api(
        "POST", "sqllab/execute/", {"database_id": database, "sql": 'SELECT * FROM "Sales"."Uploaded" ORDER BY 1'}
    )
    show(result["columns"], result["data"])


def main() -> None:
    sql(TABLES)
    sql(GRANTS)
    login = {"username": "admin", "password": os.environ["SUPERSET_PASSWORD"], "provider": "db"}
    session.headers["Authorization"] = "Bearer " + api("POST", "security/login", login)["access_token"]
    session.headers["X-CSRFToken"] = api("GET", "security/csrf_token/")["result"]
    database = add_database()
    dataset = sync_dataset(database)
    sql_lab(database)
    charts(dataset)
    upload(database)
    # Superset's own SQLite file admits a table's name once, and the other server's turn is still to come.
    for made in api("GET", "dataset/")["ids"]:
        api("DELETE", f"dataset/{made}")


if __name__ == "__main__":
    main()
