package io.lakegate.it.clients;

import org.junit.jupiter.api.Test;

/**
 * Queries of the kinds that these programs send. The programs themselves have no package to install. They run as a member,
 * who is refused whatever is not wholly analysed.
 */
class QueryShapesIT {
    @Test
    void metabaseSyncsAndAsks() {
        Trial.ofQueries("Metabase").run(server -> QueryScript.run(Databases.member(server), "metabase"));
    }

    @Test
    void grafanaListsTablesAndDrawsPanels() {
        Trial.ofQueries("Grafana").run(server -> QueryScript.run(Databases.member(server), "grafana"));
    }

    @Test
    void dbeaverBrowsesAndEdits() {
        Trial.ofQueries("DBeaver")
                .gap("execution plan", "the plan is DuckDB's, and its XML has the type `text`")
                .run(server -> QueryScript.run(Databases.member(server), "dbeaver"));
    }

    @Test
    void dataGripIntrospectsAndEdits() {
        Trial.ofQueries("DataGrip").run(server -> QueryScript.run(Databases.member(server), "datagrip"));
    }

    @Test
    void tableauProbesAndCalculates() {
        Trial.ofQueries("Tableau").run(server -> QueryScript.run(Databases.member(server), "tableau"));
    }

    @Test
    void powerBiLoadsTypesAndImports() {
        Trial.ofQueries("Power BI (Npgsql)").run(server -> QueryScript.run(Databases.member(server), "power-bi"));
    }
}
