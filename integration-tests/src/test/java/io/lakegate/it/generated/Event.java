package io.lakegate.it.generated;

/** One step of a history. Any of them may be left out, and the rest can still be compared. */
sealed interface Event {
    /** A statement or query for both servers. */
    record Both(String sql) implements Event {
        @Override
        public String toString() {
            return sql + ";";
        }
    }

    record Copy(String sql, String rows) implements Event {
        @Override
        public String toString() {
            return sql + ";\n" + rows + "\\.";
        }
    }

    /** Changes how the lake stores its rows, and so no answer. */
    record LakeOnly(String sql) implements Event {
        @Override
        public String toString() {
            return sql + "; -- Lakegate only";
        }
    }

    /** Notes the lake's snapshot, and keeps a copy of the table in PostgreSQL. */
    record Mark(int number, String table) implements Event {}

    /** A query of the table as it was at a mark. */
    record Past(Mark mark, String query) implements Event {
        /** Stands for the table in the query. */
        static final String TABLE = "<then>";
    }

    /** A query of ids, for PostgreSQL and for a plain DuckDB that attaches the lake. */
    record Plain(String query) implements Event {}
}
