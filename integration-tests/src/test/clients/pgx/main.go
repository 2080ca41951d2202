// Puts pgx through its job, in the database that the PG* variables name.
package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

const insert = `INSERT INTO "Events" (name, small, price, ratio, ok, at, day, span, bytes, doc, tags, token)
	VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING *`

var (
	ctx     = context.Background()
	moment  = time.Date(2024, 2, 29, 13, 45, 0, 123456000, time.UTC)
	columns = []string{"name", "small", "price", "ratio", "ok", "at", "day", "span", "bytes", "doc", "tags", "token"}
	pool    *pgxpool.Pool
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func show(rows pgx.Rows, err error) {
	check(err)
	for rows.Next() {
		fmt.Println(must(rows.Values())...)
	}
	check(rows.Err())
	fmt.Println(rows.CommandTag())
}

func refused(err error) {
	var cause *pgconn.PgError
	if !errors.As(err, &cause) {
		panic(fmt.Sprint("not an error of the server's: ", err))
	}
	fmt.Println(cause.Code, cause.ConstraintName)
}

func event(name string, n int) []any {
	return []any{name, n, 19.5, float32(n) / 4, n%2 == 0, moment, moment, 90 * time.Minute, []byte{0, 255},
		`{"n": [1, null]}`, []string{"a,b", "é"}, "6f1e0c1a-0000-4000-8000-000000000001"}
}

func parameters() {
	check(pool.Ping(ctx))
	must(pool.Exec(ctx, `CREATE TABLE "Events" (id bigserial PRIMARY KEY, name varchar(30) UNIQUE, small smallint,
		price numeric(8,2), ratio real, ok boolean, at timestamptz, day date, span interval, bytes bytea, doc jsonb,
		tags text[], token uuid)`))
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeCacheDescribe,
		pgx.QueryExecModeDescribeExec, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		show(pool.Query(ctx, insert, append([]any{mode}, event(mode.String(), int(mode))...)...))
	}
	show(pool.Query(ctx, insert, make([]any, len(columns))...))
	show(pool.Query(ctx, `SELECT id, (small, name), price * @rate FROM "Events" WHERE id = ANY(@ids) AND doc @> @doc ORDER BY id LIMIT @most`,
		pgx.NamedArgs{"rate": 2, "ids": []int64{1, 2, 3}, "doc": map[string]any{"n": []int{1}}, "most": 2}))
}

func batches() {
	batch := &pgx.Batch{}
	for i := range 30 {
		batch.Queue(`INSERT INTO "Events" (name, small) VALUES ($1, $2)`, fmt.Sprint("b", i), i)
	}
	batch.Queue(`UPDATE "Events" SET ok = $1 WHERE small > $2`, true, 20)
	batch.Queue(`SELECT count(*), sum(small) FROM "Events" WHERE ok`).Query(func(rows pgx.Rows) error {
		show(rows, nil)
		return nil
	})
	check(pool.SendBatch(ctx, batch).Close())

	failing := &pgx.Batch{}
	for _, name := range []string{"fresh", "b1", "never"} {
		failing.Queue(`INSERT INTO "Events" (name) VALUES ($1)`, name)
	}
	refused(pool.SendBatch(ctx, failing).Close())
	show(pool.Query(ctx, `SELECT count(*) FROM "Events"`))
}

func copyFrom() {
	load := func(rows int) (int64, error) {
		return pool.CopyFrom(ctx, pgx.Identifier{"public", "Events"}, columns,
			pgx.CopyFromSlice(rows, func(i int) ([]any, error) { return event(fmt.Sprint("c", i), i), nil }))
	}
	fmt.Println(must(load(5000)))
	_, err := load(1)
	refused(err)
	show(pool.Query(ctx, `SELECT name, price, ratio, at, day, span, bytes, doc, tags, token FROM "Events" WHERE small = $1`, 4999))
}

func transactions() {
	check(pgx.BeginTxFunc(ctx, pool, pgx.TxOptions{IsoLevel: pgx.RepeatableRead}, func(tx pgx.Tx) error {
		fmt.Println(must(tx.Exec(ctx, `DELETE FROM "Events" WHERE small >= $1`, 100)))
		refused(pgx.BeginFunc(ctx, tx, func(nested pgx.Tx) error {
			_, err := nested.Exec(ctx, `UPDATE "Events" SET name = $1 WHERE name = $2`, "b1", "b2")
			return err
		}))
		must(tx.Exec(ctx, `DECLARE pages CURSOR FOR SELECT name FROM "Events" WHERE small > $1 ORDER BY small`, 94))
		for range 3 {
			show(tx.Query(ctx, "FETCH 3 FROM pages"))
		}
		return nil
	}))
}

func standardLibrary() {
	db := stdlib.OpenDBFromPool(pool)
	var name sql.NullString
	var price string
	var at time.Time
	check(db.QueryRow(`SELECT name, price, at FROM "Events" WHERE id = $1`, 1).Scan(&name, &price, &at))
	fmt.Println(name, price, at.UTC())
	fmt.Println(must(must(db.Exec(`UPDATE "Events" SET price = price + $1 WHERE small < $2`, "0.25", 3)).RowsAffected()))
}

// A failure waits for the end, so that one run shows them all.
func step(name string, work func()) (passed bool) {
	fmt.Println("==", name)
	defer func() {
		if failure := recover(); failure != nil {
			fmt.Println(failure)
		}
	}()
	work()
	return true
}

func main() {
	pool = must(pgxpool.New(ctx, ""))
	passed := step("parameters in each mode", parameters)
	passed = step("batches", batches) && passed
	passed = step("CopyFrom", copyFrom) && passed
	passed = step("nested transactions and cursors", transactions) && passed
	passed = step("database/sql", standardLibrary) && passed
	if !passed {
		os.Exit(1)
	}
}
