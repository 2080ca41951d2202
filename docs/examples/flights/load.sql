CREATE SCHEMA raw;
CREATE TABLE raw.airlines (carrier char(2) PRIMARY KEY, name text NOT NULL);
CREATE TABLE raw.flights (
    year int, month int, day int,
    dep_time int, sched_dep_time int, dep_delay int,
    arr_time int, sched_arr_time int, arr_delay int,
    carrier char(2), flight int, tailnum text, origin char(3), dest char(3),
    air_time int, distance int, hour int, minute int, time_hour timestamptz
);
\copy raw.airlines FROM 'nycflights13/data/airlines.csv' CSV HEADER
\copy raw.flights FROM 'flights.csv' CSV HEADER NULL 'NA'
