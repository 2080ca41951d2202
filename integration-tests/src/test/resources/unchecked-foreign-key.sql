CREATE SCHEMA IF NOT EXISTS _lakegate
CREATE TABLE public.parent (id INTEGER NOT NULL)
CREATE TABLE public.child (id INTEGER, parent INTEGER)
INSERT INTO public.parent VALUES (1), (2)
INSERT INTO public.child VALUES (1, 1), (2, 2), (3, 7)
CREATE VIEW _lakegate."public.child" AS SELECT '{"version":1,"columns":[],"constraints":[{"oid":1208862464,"name":"child_parent_fkey","kind":"FOREIGN_KEY","parts":[{"expression":"\"parent\"","column":"parent","label":"parent","order":{"descending":false,"nullsFirst":false}}],"columns":["parent"],"reference":{"key":816356624,"positions":[0],"matchFull":false,"onUpdate":"NO ACTION","onDelete":"CASCADE","cleared":[]},"status":{"validated":true,"deferrable":false,"deferred":false,"noInherit":false}}]}' AS declarations
CREATE VIEW _lakegate."public.parent" AS SELECT '{"version":1,"columns":[],"constraints":[{"oid":816356624,"name":"parent_pkey","kind":"PRIMARY_KEY","parts":[{"expression":"\"id\"","column":"id","label":"id","order":{"descending":false,"nullsFirst":false}}],"columns":["id"],"index":{"method":"btree","included":[],"options":[],"nullsNotDistinct":false},"status":{"validated":true,"deferrable":false,"deferred":false,"noInherit":false}}]}' AS declarations
