"""Types into psql and pgcli on a terminal. The server in PG* holds shop.sql."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
from pgcli.completion_refresher import CompletionRefresher
from pgcli.main import PGCli
from pgcli.pgcompleter import PGCompleter
from prompt_toolkit.document import Document

PGCLI = str(Path(sys.executable).with_name("pgcli"))
os.environ.update(HOME=os.getcwd(), XDG_CONFIG_HOME=os.getcwd(), PAGER="cat", PROMPT_TOOLKIT_NO_CPR="1")
os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.null.Keyring"
# A job in the background ignores Ctrl-C, and its children would too.
signal.signal(signal.SIGINT, signal.default_int_handler)


def interrupt(terminal: pexpect.spawn) -> None:
    terminal.send("SELECT pg_sleep(600) AS napping;\r")
    running = "SELECT count(*) FROM pg_stat_activity WHERE state = 'active' AND query LIKE 'SELECT pg_sleep(600)%'"
    for _ in range(500):
        if subprocess.check_output(["psql", "-XAtc", running], text=True).strip() == "1":
            break
    terminal.sendintr()
    terminal.expect("cancell?(ing statement due to user request|ed query)")
    terminal.send("SELECT 6 * 7 * 101;\r")
    terminal.expect("4242")
    print("cancelled, and the session goes on")


psql = pexpect.spawn("psql", ["-X", "--set=PROMPT1=ready>"], encoding="utf-8", timeout=60, dimensions=(50, 200))
psql.expect("ready>")
print("== completion in psql")
for start in [
    "SELECT * FROM cust",
    "SELECT * FROM sal",
    "SELECT * FROM sales.or",
    'TABLE sales."Or',
    "UPDATE customers SET em",
    "\\d tick",
    "\\dn sa",
    "DROP VIEW be",
    "DROP INDEX customers_lo",
    "ALTER TABLE customers DROP CONSTRAINT customers_cr",
    "ALTER TABLE customers ALTER COLUMN name TYPE times",
    "REFRESH MATERIALIZED VIEW sales.m",
    "SET statement_t",
    "SHOW DateS",
    "SET timezone TO 'Europe/Os",
    "SET IntervalStyle TO iso",
    "\\df pg_size_p",
    "\\c " + os.environ["PGDATABASE"],
]:
    # Ctrl-A goes to the start of the line, to make it a comment. The history then has the completed text.
    psql.send(start + "\t\x01-- \r")
    psql.expect("ready>")
psql.send("\\s typed\r")
psql.expect("Wrote history")
print(Path("typed").read_text())
print("== Ctrl-C in psql")
interrupt(psql)
psql.close()

print("== queries and Ctrl-C in pgcli")
pgcli = pexpect.spawn(PGCLI, ["--prompt", "ready>"], encoding="utf-8", timeout=120, dimensions=(50, 200))
pgcli.expect("ready>")
pgcli.send("SELECT email FROM customers;\r")
pgcli.expect("cy@example.com")
interrupt(pgcli)
pgcli.close()

cli = PGCli()
cli.connect(*(os.environ[name] for name in ("PGDATABASE", "PGHOST", "PGUSER", "PGPORT")))
print("== completion in pgcli")
completer = PGCompleter(smart_completion=True, pgspecial=cli.pgspecial)
for refresh in CompletionRefresher.refreshers.values():
    refresh(completer, cli.pgexecute)
for text in [
    "SELECT * FROM customer",
    "SELECT * FROM sales.",
    "SELECT * FROM customers c WHERE c.",
    "SELECT * FROM customers c JOIN sales.orders o ON ",
    "INSERT INTO samples (",
    "SELECT split_p",
]:
    print(text, sorted(found.text for found in completer.get_completions(Document(text), None)))


def run(command: str) -> list[str]:
    lines = []
    for title, rows, headers, status, _, succeeded, _ in cli.pgexecute.run(command, cli.pgspecial, str):
        if not succeeded:
            print(command, "failed:", status)
        lines += [str(line) for line in (title, headers, *(rows or []), status)]
    return lines


print("== backslash commands in pgcli")
listings = r"\d \dt \dv \di \ds \dn \df \dT \dD \dE \dp \ddp"
for command in [
    *listings.split(),
    r"\dm sales.*",
    r"\d customers",
    r"\d+ sales.orders",
    r"\d customers_pkey",
    r"\d sales.monthly",
    r"\df pg_catalog.lower",
    r"\copy customers TO 'customers.csv' CSV",
    "CREATE TABLE copied (LIKE customers)",
    r"\copy copied FROM 'customers.csv' CSV",
    "TABLE copied ORDER BY id",
    "TABLE samples ORDER BY small",
]:
    print(command, *run(command), sep="\n")
# These show sizes, counters and the server's own objects, so only a failure is printed.
listings = r"\l \l+ \du \du+ \dx \db \dt+ \di+ \dn+ \dT+ \df+ \dF"
for command in [*listings.split(), r"\d+ best", r"\d tickets"]:
    run(command)
