"""Builds the project in ./shop on two days, and prints what dbt reports and what it leaves in the database."""

import json
import os
import re
import shutil
from decimal import Decimal
from pathlib import Path
from typing import Any

import psycopg2
from dbt.cli.main import dbtRunner

FIRST_DAY = """
CREATE SCHEMA raw;
CREATE TABLE raw.orders (id int PRIMARY KEY, customer_id int, product varchar(8), quantity int, status text,
    placed_at timestamp, updated_at timestamp, details jsonb, tags text[]);
INSERT INTO raw.orders VALUES
    (1, 1, 'TEA', 2, 'placed', '2024-01-03 09:15', '2024-01-03 09:15', '{"channel": "web"}', '{gift,"a b"}'),
    (2, 1, 'MUG', 1, 'shipped', '2024-01-20 23:59:59', '2024-01-21', '{}', '{}'),
    (3, 2, 'POT', 4, 'placed', '2024-02-29 12:00', '2024-02-29 12:00', NULL, NULL)
"""
SECOND_DAY = """
UPDATE raw.orders SET status = 'returned', updated_at = '2024-03-02' WHERE id = 1;
DELETE FROM raw.orders WHERE id = 2;
INSERT INTO raw.orders VALUES (4, 3, 'TEA', 7, 'placed', '2024-03-01', '2024-03-01', '{"channel": "shop"}', '{x}')
"""
RELATIONS = """
SELECT c.oid::regclass::text, c.relkind, obj_description(c.oid, 'pg_class'),
    (SELECT count(*) FROM pg_index WHERE indrelid = c.oid)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname ~ '^(shop|audit)' AND c.relkind IN ('r', 'v', 'm') ORDER BY 1
"""
GRANTS = """
SELECT table_name, grantor, grantee, privilege_type FROM information_schema.table_privileges
WHERE table_schema ~ '^shop' AND grantee <> grantor ORDER BY 1, 3, 4
"""
# dbt logs in as the first of these, and a model's grants name the second.
BUILDER, READER = (os.environ["PGDATABASE"] + suffix for suffix in ("_dbt", "_bi"))
USERS = f"""
CREATE USER {BUILDER} PASSWORD 'models';
CREATE USER {READER} PASSWORD 'charts';
GRANT CREATE ON DATABASE {os.environ["PGDATABASE"]} TO {BUILDER}
"""
# These hold the time of the run, so only their being NULL is compared.
CLOCKED = {"at", "dbt_scd_id", "dbt_updated_at", "dbt_valid_from", "dbt_valid_to"}
MONTHS = ["--event-time-start", "2024-01-01", "--event-time-end", "2024-04-01"]


def sql(statement: str) -> tuple[list[str], list[tuple[Any, ...]]]:
    connection = psycopg2.connect("")
    try:
        with connection, connection.cursor() as cursor:
            cursor.execute(statement)
            return (
                ([column.name for column in cursor.description], cursor.fetchall()) if cursor.description else ([], [])
            )
    finally:
        connection.close()


def dbt(step: str, day: int, *arguments: str) -> Any:
    print("==", step)
    outcome = dbtRunner().invoke([*arguments, "--log-level", "none", "--no-version-check", "--vars", f"day: {day}"])
    print("succeeded" if outcome.success else f"FAILED {outcome.exception}")
    for result in sorted(getattr(outcome.result, "results", []), key=lambda result: result.node.unique_id):
        print(result.node.name, result.status, result.failures, re.sub(r"\s+", " ", result.message or ""))
    return outcome.result


def cell(name: str, value: Any) -> str:
    if isinstance(value, Decimal):
        value = f"{value:.18f}".rstrip("0")
    return f"{name}={value is not None if name in CLOCKED else value}"


def print_contents() -> None:
    for relation in sql(RELATIONS)[1]:
        print(*relation)
        names, rows = sql(f"SELECT * FROM {relation[0]}")
        for row in sorted(" ".join(map(cell, names, row)) for row in rows):
            print("   ", row)


def print_grants(step: str) -> None:
    print("==", step)
    print(*sql(GRANTS)[1], sep="\n")
    connection = psycopg2.connect(user=READER, password="charts")
    connection.autocommit = True
    for statement in ("TABLE shop.merged", "TABLE shop.keyed", "INSERT INTO shop.merged (id) SELECT 0 WHERE false"):
        try:
            connection.cursor().execute(statement)
            print(statement, "is allowed")
        except psycopg2.errors.InsufficientPrivilege as refusal:
            print(statement, refusal)
    connection.close()


def print_catalog() -> None:
    catalog = json.loads(Path("target/catalog.json").read_text())
    for name, node in sorted({**catalog["nodes"], **catalog["sources"]}.items()):
        print(name, *node["metadata"].values())
        for position, column in enumerate(node["columns"].values()):
            print("   ", position, column["name"], column["type"], column["comment"])
    print("== computed numeric columns")
    print(catalog["nodes"]["model.shop.daily_sales"]["columns"]["total"]["type"])
    print(sql("SELECT thirds FROM shop.keyed ORDER BY id")[1])


def main() -> None:
    shutil.copytree(Path(__file__).with_name("shop"), "shop")
    os.chdir("shop")
    sql(USERS)
    os.environ.update(PGUSER=BUILDER, PGPASSWORD="models")
    sql(FIRST_DAY)
    dbt("build", 1, "build", *MONTHS)
    print_contents()
    print_grants("grants")
    sql(SECOND_DAY)
    dbt("second build", 2, "build", *MONTHS)
    print_contents()
    print_grants("changed grants")
    dbt("docs generate", 2, "docs", "generate", "--no-compile")
    print_catalog()
    dbt("source freshness", 2, "source", "freshness")
    dbt("full refresh", 2, "build", "--full-refresh", *MONTHS)
    print_contents()


if __name__ == "__main__":
    main()
