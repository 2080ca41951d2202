package io.lakegate.gateway.migration;

import static io.lakegate.gateway.migration.CatalogFiles.beside;

import io.lakegate.config.Catalog;
import io.lakegate.config.SqlText;
import io.lakegate.protocol.SqlException;
import io.lakegate.protocol.SqlState;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** A DuckDB or SQLite catalog is saved as a whole file, once its engine has read all of the copy. */
record FileDump(Catalog.File catalog, CatalogWorker worker) implements CatalogDump {
    private static final String DRAFT = ".restoring";

    @Override
    public Optional<LakeFacts> write(BackupWriter out, Path draft)
            throws IOException, SQLException, InterruptedException {
        if (Files.notExists(catalog.path())) {
            return Optional.empty();
        }
        Path copy = draft.resolve(entry(""));
        Optional<LakeFacts> facts = catalog instanceof Catalog.DuckDb ? copyDuckDb(copy) : copySqlite(copy);
        for (String suffix : CatalogFiles.suffixes(catalog)) {
            if (Files.exists(beside(copy, suffix))) {
                out.add(entry(suffix), entry(suffix), bytes -> Files.copy(beside(copy, suffix), bytes));
            }
        }
        return facts;
    }

    private String entry(String suffix) {
        return "catalog." + catalog.type() + suffix;
    }

    private Optional<LakeFacts> copyDuckDb(Path copy) throws IOException, InterruptedException {
        worker.copyCatalog(copy);
        List<String> tables = read(
                copy,
                List.of(
                        "SELECT table_name FROM duckdb_tables() WHERE database_name = current_database() AND schema_name = 'main'"));
        if (!tables.contains("ducklake_metadata")) {
            return Optional.empty();
        }
        List<String> queries = new ArrayList<>(LakeFacts.QUERIES);
        // DuckDB compares each block with its checksum as it reads it.
        tables.forEach(
                table -> queries.add("SELECT max(hash(*COLUMNS(*)))::VARCHAR FROM " + SqlText.identifier(table)));
        return Optional.of(LakeFacts.of(read(copy, queries)));
    }

    private List<String> read(Path file, List<String> queries) throws IOException, InterruptedException {
        List<String> arguments = new ArrayList<>(List.of(file.toString()));
        arguments.addAll(queries);
        return worker.run("read-catalog", arguments, _ -> {});
    }

    private Optional<LakeFacts> copySqlite(Path copy) throws IOException, SQLException {
        try (SqliteCatalog source = new SqliteCatalog(catalog.path())) {
            source.copyTo(copy);
        }
        // After the catalog, so that it covers every value in the copy's rows.
        Path sequences = beside(catalog.path(), Catalog.Sqlite.SEQUENCES);
        if (Files.exists(sequences)) {
            Files.copy(sequences, beside(copy, Catalog.Sqlite.SEQUENCES));
        }
        try (SqliteCatalog copied = new SqliteCatalog(copy)) {
            List<String> faults = copied.column("PRAGMA integrity_check(1)");
            if (!faults.equals(List.of("ok"))) {
                throw new IOException("the copy fails SQLite's integrity check: " + faults.getFirst());
            }
            if (!copied.tables().contains("ducklake_metadata")) {
                return Optional.empty();
            }
            List<String> answers = new ArrayList<>();
            for (String query : LakeFacts.QUERIES) {
                answers.addAll(copied.column(query));
            }
            return Optional.of(LakeFacts.of(answers));
        }
    }

    @Override
    public void restore(BackupFile backup, Step saveCurrent, Consumer<String> progress)
            throws IOException, SQLException, InterruptedException {
        Path file = catalog.path();
        if (CatalogFiles.isOpenElsewhere(file)) {
            throw new SqlException(SqlState.OBJECT_IN_USE, "another process has the catalog %s open".formatted(file))
                    .withHint("Stop it, then restore again.");
        }
        saveCurrent.run();
        List<String> suffixes = CatalogFiles.suffixes(catalog);
        List<String> saved = suffixes.stream()
                .filter(suffix -> suffix.isEmpty() || backup.has(entry(suffix)))
                .toList();
        try {
            for (String suffix : saved) {
                unpack(backup, suffix);
            }
            // The old logs go first: replayed into the restored file, they would ruin it.
            for (String log : suffixes.subList(1, suffixes.size())) {
                Files.deleteIfExists(beside(file, log));
            }
            for (String suffix : saved) {
                Files.move(beside(file, DRAFT + suffix), beside(file, suffix), StandardCopyOption.ATOMIC_MOVE);
                progress.accept("restored " + beside(file, suffix));
            }
            CatalogFiles.sync(file.resolveSibling(""));
        } finally {
            for (String suffix : saved) {
                Files.deleteIfExists(beside(file, DRAFT + suffix));
            }
        }
    }

    private void unpack(BackupFile backup, String suffix) throws IOException {
        Path draft = beside(catalog.path(), DRAFT + suffix);
        try (InputStream in = backup.open(entry(suffix))) {
            Files.copy(in, draft, StandardCopyOption.REPLACE_EXISTING);
        }
        if (Files.exists(catalog.path())) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(catalog.path()));
        }
        CatalogFiles.sync(draft);
    }
}
