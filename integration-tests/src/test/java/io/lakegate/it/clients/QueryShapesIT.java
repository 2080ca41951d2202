package io.lakegate.it.clients;

import org.junit.jupiter.api.Test;

/** Queries of the kinds that these programs send. The programs themselves have no package to install. */
class QueryShapesIT {
    @Test
    void metabaseSyncsAndAsks() {
        Trial.ofQueries("Metabase").run(server -> QueryScript.run(server, "metabase"));
    }

    @Test
    void grafanaListsTablesAndDrawsPanels() {
        Trial.ofQueries("Grafana").run(server -> QueryScript.run(server, "grafana"));
    }

    @Test
    void dbeaverBrowsesAndEdits() {
        Trial.ofQueries("DBeaver")
                .gap("execution plan", "the plan is DuckDB's, and its XML has the type `text`")
                .run(server -> QueryScript.run(server, "dbeaver"));
    }

    @Test
    void dataGripIntrospectsAndEdits() {
        Trial.ofQueries("DataGrip").run(server -> QueryScript.run(server, "datagrip"));
    }

    @Test
    void tableauProbesAndCalculates() {
        Trial.ofQueries("Tableau").run(server -> QueryScript.run(server, "tableau"));
    }

    @Test
    void powerBiLoadsTypesAndImports() {
        Trial.ofQueries("Power BI (Npgsql)").run(server -> QueryScript.run(server, "power-bi"));
    }
}
