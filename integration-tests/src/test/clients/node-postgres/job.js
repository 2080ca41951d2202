// node-postgres with its cursor and COPY packages. It connects by the PG* variables.
const { Readable } = require("node:stream");
const { text } = require("node:stream/consumers");
const { pipeline } = require("node:stream/promises");
const { Client, Pool } = require("pg");
const copy = require("pg-copy-streams");
const Cursor = require("pg-cursor");

const pool = new Pool();
const show = (...values) => console.log(JSON.stringify(values));
const refused = (error) =>
  show(error.code, error.constraint, error.table, error.column);

async function run(client, ...query) {
  const result = await client.query(...query);
  show(result.command, result.rowCount, result.rows);
}

const steps = {
  async parameters(client) {
    await client.query(`CREATE TABLE "Events" (id serial PRIMARY KEY, name text NOT NULL UNIQUE, big bigint, price numeric(8,2),
      ratio float8, ok boolean, at timestamptz, day date, span interval, bytes bytea, doc jsonb, tags text[], counts int[], token uuid)`);
    const insert = `INSERT INTO "Events" VALUES (DEFAULT, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13) RETURNING *`;
    await run(client, insert, [
      "it's é",
      2n ** 62n,
      19.9,
      1e-7,
      true,
      new Date(1709214300123),
      new Date(2024, 1, 29),
      "1 day 02:00",
      Buffer.from([0, 255]),
      { a: [1, null], b: "x" },
      ['a"b', null, ""],
      [1, 2],
      "6f1e0c1a-0000-4000-8000-000000000001",
    ]);
    await run(client, insert, ["nulls", ...Array(12).fill(null)]);
    await run(
      client,
      `SELECT id FROM "Events" WHERE id = ANY($1) AND name ILIKE $2 LIMIT $3 OFFSET $4`,
      [[1, 2], "%S%", 5, 0],
    );
    await run(
      client,
      `SELECT doc->>$1 AS b, doc @> $2 AS has, $3 AS bare FROM "Events" WHERE at < $4`,
      ["b", { b: "x" }, 7, new Date()],
    );
  },

  async "named statements"(client) {
    const query = {
      name: "by-id",
      text: `SELECT name, price FROM "Events" WHERE id = $1`,
      rowMode: "array",
    };
    for (const id of [1, 2, 3]) await run(client, query, [id]);
    const { fields } = await client.query(query, [1]);
    show(
      fields.map((field) => [
        field.name,
        field.columnID,
        field.dataTypeID,
        field.dataTypeModifier,
      ]),
    );
  },

  async batches(client) {
    const names = Array.from({ length: 250 }, (_, i) => `n${i}`);
    await run(
      client,
      `INSERT INTO "Events" (name, big) SELECT * FROM unnest($1::text[], $2::bigint[])`,
      [names, names.map((_, i) => i)],
    );
    await run(
      client,
      `INSERT INTO "Events" (name, big) SELECT * FROM json_to_recordset($1) AS r(name text, big bigint)
      ON CONFLICT (name) DO UPDATE SET big = excluded.big RETURNING name, big`,
      [JSON.stringify([{ name: "n1", big: -1 }])],
    );
    const results = await client.query(
      `UPDATE "Events" SET ok = false WHERE big < 5; DELETE FROM "Events" WHERE name = 'n9'; SELECT count(*) FROM "Events"`,
    );
    show(
      results.map((result) => [result.command, result.rowCount, result.rows]),
    );
  },

  async cursors(client) {
    const cursor = client.query(
      new Cursor(
        `SELECT name FROM "Events" WHERE big >= $1 ORDER BY big`,
        [10],
      ),
    );
    for (let rows; (rows = await cursor.read(100)).length > 0;)
      show(rows.length, rows[0]);
    await cursor.close();
    const abandoned = client.query(
      new Cursor("SELECT n FROM generate_series(1, 100000) n"),
    );
    show(await abandoned.read(2));
    await abandoned.close();
    await run(client, "SELECT 1 AS after");
  },

  async "COPY streams"(client) {
    const load = client.query(
      copy.from(`COPY "Events" (name, price) FROM STDIN WITH (FORMAT csv)`),
    );
    await pipeline(Readable.from(['"c,1",1.', "50\nc2,\n"]), load);
    show(
      load.rowCount,
      await text(
        client.query(
          copy.to(
            `COPY (SELECT name, price FROM "Events" WHERE name LIKE 'c%' ORDER BY 1) TO STDOUT`,
          ),
        ),
      ),
    );
  },

  async "errors and notices"(client) {
    client.on("notice", (notice) => show(notice.severity, notice.message));
    await client.query("BEGIN");
    await client
      .query(`INSERT INTO "Events" (name) VALUES ($1)`, ["n2"])
      .catch(refused);
    await client.query("SELECT 1").catch(refused);
    await run(client, "ROLLBACK");
    await client
      .query(`INSERT INTO "Events" (name) VALUES ($1)`, [null])
      .catch(refused);
    await run(
      client,
      "DO $$ BEGIN RAISE NOTICE '% of %', true, ARRAY[1, NULL]; RAISE INFO 'done'; RAISE DEBUG 'unseen'; END $$",
    );
    const hasty = new Client({
      statement_timeout: 200,
      application_name: "hasty",
    });
    await hasty.connect();
    await hasty
      .query(
        "DO $$ BEGIN LOOP NULL; END LOOP; EXCEPTION WHEN OTHERS THEN NULL; END $$",
      )
      .catch(refused);
    await hasty.end();
  },

  async pool() {
    await Promise.all(
      Array.from({ length: 20 }, (_, i) =>
        pool.query(`INSERT INTO "Events" (name) VALUES ($1)`, [`p${i}`]),
      ),
    );
    await run(
      pool,
      `SELECT count(DISTINCT id) FROM "Events" WHERE name LIKE 'p%'`,
    );
  },
};

async function main() {
  for (const [name, step] of Object.entries(steps)) {
    console.log(`== ${name}`);
    const client = await pool.connect();
    await step(client).catch((error) => {
      console.log(error);
      process.exitCode = 1;
    });
    client.release(true);
  }
  await pool.end();
}

main();
