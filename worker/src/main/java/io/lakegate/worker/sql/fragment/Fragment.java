package io.lakegate.worker.sql.fragment;

/** What may stand in SQL. A String is none: it must first become a name or a literal. */
public interface Fragment {
    Sql sql();
}
