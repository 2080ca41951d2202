package io.lakegate.it.clients;

import org.junit.jupiter.api.Test;

class PsqlCommandsIT {
    @Test
    void backslashCommandsPrintWhatTheyDoOnPostgres() {
        Trial.of("psql", Shop.version("psql"))
                .gap("views", "the query is laid out as it was written, and a computed numeric has a precision")
                .gap("built-in objects", "they have no descriptions or indexes, and their owner is `lakegate`")
                .run(server -> Shop.transcript(Shop.loadInto(Databases.member(server)), Shop.psql("psql.sql")));
    }
}
