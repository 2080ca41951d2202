#!/usr/bin/env bash
# pgbench.sh [POOLING MODES]   initialises and runs pgbench on the server in PG*; behind a pool, only in these modes.
exec 2>&1

# Leaves out what depends on the clock.
bench() {
    pgbench "$@" 2>&1 | grep -i 'error\|fatal\|warning\|abort\|processed\|failed\|^scaling\|^query mode'
    echo "exit ${PIPESTATUS[0]}"
}
books() {
    psql --no-psqlrc -c 'SELECT count(*) AS accounts, sum(abalance) = (SELECT sum(delta) FROM pgbench_history) AS balanced,
        sum(abalance) = (SELECT sum(bbalance) FROM pgbench_branches) AS branches_agree,
        (SELECT count(*) FROM pgbench_history) AS transactions FROM pgbench_accounts'
}

echo "== initialise${1:+ with $1}"
bench --initialize --quiet
books
for mode in ${2:-simple extended prepared}; do
    echo "== $mode mode${1:+ with $1}"
    bench --protocol "$mode" --transactions 5 --no-vacuum
    books
    bench --protocol "$mode" --select-only --client 4 --transactions 20 --no-vacuum
done
(($#)) && exit 0

echo '== initialise on the server, with foreign keys'
bench --initialize --init-steps dtGvpf
bench --transactions 3 --connect
books
echo '== several writers'
for mode in simple prepared; do
    bench --protocol "$mode" --client 4 --transactions 5 --max-tries 100 --no-vacuum
done
books
