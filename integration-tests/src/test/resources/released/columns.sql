-- Commit 80e4a6c wrote columns.zip with these statements: catalog.sqlite, and the folder data.
CREATE TABLE old (v interval, z timetz, a interval[], n numeric, m numeric(8,2));
INSERT INTO old VALUES ('1 mon 2 days 3.004 s', '10:00+00', '{1 hour}', 1.5, 12.5);
CREATE VIEW old_view AS SELECT n AS shown FROM old;
