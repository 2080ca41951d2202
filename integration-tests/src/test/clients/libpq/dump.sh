#!/usr/bin/env bash
# Moves a database from the PostgreSQL database $OTHER, which starts empty, to the server in PG*, and back.
here=$(dirname "$0")
exec 2>&1

sql() { psql --no-psqlrc --quiet "$@"; }
contents() { sql --file "$here/contents.sql" "$@"; }
empty() { sql "$@" -c 'SET client_min_messages = error' -c 'DROP SCHEMA sales, public CASCADE' -c 'CREATE SCHEMA public'; }
# The key of \restrict is random.
statements() { grep -v '^--\|^$\|^\\.*restrict'; }

sql --dbname "$OTHER" --set ON_ERROR_STOP=1 --file "$here/shop.sql" >/dev/null || exit
pg_dump --dbname "$OTHER" --file in.sql || exit
pg_dump --dbname "$OTHER" --format custom --file in.dump || exit

echo '== restore a plain dump'
sql --file in.sql
contents

echo '== dump as plain SQL'
pg_dump --file out.sql
empty --dbname "$OTHER"
sql --dbname "$OTHER" --file out.sql
contents --dbname "$OTHER"

echo '== text of the schema'
pg_dump --schema-only --exclude-table best --exclude-table sales.totals --exclude-table sales.monthly | statements

echo '== chosen tables and --inserts'
pg_dump --data-only --column-inserts --table customers --table 'sales."Order Lines"' | statements

echo '== pg_restore --clean'
pg_restore --dbname "$PGDATABASE" --clean --if-exists in.dump
contents

echo '== dump in the custom format'
pg_dump --format custom --file out.dump
pg_restore --dbname "$OTHER" --clean --if-exists out.dump
contents --dbname "$OTHER"

echo '== restore in one transaction'
pg_restore --dbname "$PGDATABASE" --clean --single-transaction out.dump
contents

echo '== parallel dump'
pg_dump --format directory --jobs 2 --file folder
pg_restore --dbname "$OTHER" --clean folder
contents --dbname "$OTHER"

echo '== parallel restore'
empty
pg_restore --dbname "$PGDATABASE" --jobs 3 in.dump
contents

echo '== data only'
sql -c 'TRUNCATE customers, sales.orders, sales."Order Lines", samples'
pg_restore --dbname "$PGDATABASE" --data-only --disable-triggers in.dump
contents

echo '== dump what was made there'
empty
sql --single-transaction --file "$here/shop.sql" 2>&1 | grep ERROR
empty --dbname "$OTHER"
pg_dump | sql --dbname "$OTHER"
contents --dbname "$OTHER"

echo '== serials go on'
sql -c "INSERT INTO customers (email) VALUES ('di@example.com') RETURNING id" \
    -c 'INSERT INTO sales.orders (customer) VALUES (4) RETURNING id, status' -c "SELECT nextval('tickets')"
