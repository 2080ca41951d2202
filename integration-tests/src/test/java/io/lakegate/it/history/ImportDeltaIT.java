package io.lakegate.it.history;

import static io.lakegate.it.harness.Lakes.after;
import static io.lakegate.it.harness.Lakes.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.it.harness.Catalog;
import io.lakegate.it.harness.Command;
import io.lakegate.it.harness.Endpoint;
import io.lakegate.it.harness.Gateway;
import io.lakegate.it.harness.Lakes;
import io.lakegate.it.harness.Python;
import io.lakegate.it.harness.Scratch;
import io.lakegate.it.harness.WireClient;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ImportDeltaIT {
    @BeforeAll
    static void writeDeltaTables() {
        Python.run("""
                import json, os, shutil, struct, sys, pyarrow
                from deltalake import DeltaTable, write_deltalake
                root = sys.argv[1]
                def write(name, regions, **options):
                    write_deltalake(f"{root}/{name}", pyarrow.table({"id": [1, 2, 3], "region": regions}), **options)
                def rewrite_log(name, change):
                    log = f"{root}/{name}/_delta_log/{0:020}.json"
                    actions = [json.loads(line) for line in open(log)]
                    for action in actions:
                        for kind, body in action.items():
                            change(kind, body)
                    open(log, "w").write("\\n".join(map(json.dumps, actions)))

                write("it's é", ["a b/é", None, "s"], partition_by=["region"])
                DeltaTable(f"{root}/it's é").delete("id = 3")
                write("blank", ["", "n", "s"], partition_by=["region"])

                write("flat", ["n", "n", "n"], partition_by=["region"])
                def flatten(kind, body):
                    if kind == "add":
                        os.rename(f"{root}/flat/{body['path']}", f"{root}/flat/moved.parquet")
                        body["path"] = "moved.parquet"
                rewrite_log("flat", flatten)

                write("mapped", ["n", "n", "s"])
                def map_columns(kind, body):
                    if kind == "protocol":
                        body.update(minReaderVersion=2, minWriterVersion=5)
                    if kind == "metaData":
                        schema = json.loads(body["schemaString"])
                        for number, field in enumerate(schema["fields"], 1):
                            field["metadata"] = {"delta.columnMapping.id": number, "delta.columnMapping.physicalName": field["name"]}
                        schema["fields"][1]["name"] = "area"
                        body["schemaString"] = json.dumps(schema)
                        body["configuration"] = {"delta.columnMapping.mode": "name", "delta.columnMapping.maxColumnId": "2"}
                rewrite_log("mapped", map_columns)

                # deltalake writes no deletion vectors. This one is a bitmap that holds the second row.
                write("vectors", ["n", "n", "s"])
                bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
                letters = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
                words = struct.unpack(">9I", bitmap + bytes(2))
                z85 = bytes(letters[word // 85**power % 85] for word in words for power in range(4, -1, -1)).decode()
                def delete_row(kind, body):
                    if kind == "protocol":
                        body.update(minReaderVersion=3, minWriterVersion=7, readerFeatures=["deletionVectors"], writerFeatures=["deletionVectors"])
                    if kind == "add":
                        body["deletionVector"] = {"storageType": "i", "pathOrInlineDv": z85, "sizeInBytes": len(bitmap), "cardinality": 1}
                rewrite_log("vectors", delete_row)
                shutil.copytree(root, sys.argv[2], dirs_exist_ok=True)
                os._exit(0)
                """, Lakes.folder(Catalog.DUCKDB) + "/delta", Lakes.folder(Catalog.POSTGRES) + "/delta");
    }

    @ParameterizedTest
    @CsvSource(
            quoteCharacter = '"',
            value = {
                "vectors, deletion vectors, 1|n 3|s",
                "mapped, column mapping, 1|n 2|n 3|s",
                "flat, partition values, 1|n 2|n 3|n",
                "blank, the same rows, 1|NULL 2|n 3|s"
            })
    void tableThatCannotBeAdoptedIsCopied(String source, String reason, String rows) {
        try (WireClient client = Lakes.fresh(Catalog.DUCKDB).wire()) {
            String call = "CALL lakegate.import_delta($1, 't', adopt => $2)";
            assertThat(client.extended(call, source, "true").error().toString()).contains("55000", reason);
            client.extended(call, source, "false").succeeded();
            assertThat(client.query("FROM t ORDER BY id").lines()).containsExactly(rows.split(" "));
        }
    }

    @Test
    void tableThatTenantsShareIsOnlyCopied() {
        Path shared = Scratch.directory().resolve("tables");
        Command.of("cp", "-r", Lakes.folder(Catalog.DUCKDB) + "/delta", shared.toString())
                .run()
                .succeeded();
        try (Gateway gateway = Gateway.start("""
                        users: {u: {password: p, tenants: {a: owner}}}
                        tenants:
                          a: {delta: {enabled: true, path: "%s"}}
                          b: {delta: {enabled: true, path: "%1$s/flat"}}
                        """.formatted(shared));
                WireClient client = gateway.endpoint("a", "u", "p").wire()) {
            String call = "CALL lakegate.import_delta('mapped', 't', adopt => %s)";
            assertThat(client.query(call.formatted(true)).error().toString()).contains("55000", "another tenant");
            client.query(call.formatted(false)).succeeded();
            assertThat(client.query("SELECT count(*) FROM t").value()).isEqualTo("3");
        }
    }

    @ParameterizedTest
    @EnumSource(Catalog.class)
    void ownerAdoptsFilesOnce(Catalog catalog) {
        Endpoint lake = Lakes.fresh(catalog);
        String copy = "CALL lakegate.import_delta('it''s é', '%s.copied')".formatted(lake.schema());
        String adopt = "CALL lakegate.import_delta('it''s é', '%s', adopt => true)";
        try (WireClient owner = lake.wire();
                WireClient writer = Lakes.writer(lake);
                WireClient reader = Lakes.reader(lake)) {
            assertRefused(reader, "42501", copy);
            assertRefused(writer, "42501", adopt.formatted("t"));
            after(writer, copy);
            assertRefused(writer, "42P07", copy);
            assertRefused(writer, "42P01", "CALL lakegate.import_delta('../ducklake', 'u')");
            assertRefused(owner, "55000", adopt.formatted("t") + ";" + adopt.formatted("u"));

            assertThat(owner.query(adopt.formatted("t")).succeeded().messages().toString())
                    .contains("must not be used again");
            assertRefused(owner, "55000", adopt.formatted("u"));
            assertThat(reader.query("FROM t UNION ALL FROM copied ORDER BY id").lines())
                    .containsExactly("1|a b/é", "1|a b/é", "2|NULL", "2|NULL");
            assertThat(reader.query("SELECT path FROM lakegate.files WHERE table_name = 't' AND schema_name = '%s'"
                                    .formatted(lake.schema()))
                            .lines())
                    .hasSize(2)
                    .allMatch(path -> path.contains("/delta/it's é/"));
        }
    }
}
