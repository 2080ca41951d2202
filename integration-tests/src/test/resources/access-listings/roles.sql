-- PostgreSQL sorts default privileges by OID, so each role comes after those that grant to it.
CREATE ROLE al_maker CREATEROLE;
CREATE ROLE al_readers;
CREATE USER al_bi CONNECTION LIMIT 5 VALID UNTIL '2099-01-02 03:04:05+00';
CREATE USER "al_Odd, one" NOINHERIT BYPASSRLS VALID UNTIL 'infinity';
GRANT al_readers TO al_bi WITH ADMIN OPTION;
GRANT al_bi TO "al_Odd, one";
ALTER ROLE al_bi SET search_path = mart, public;
