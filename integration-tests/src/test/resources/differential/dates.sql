SET TimeZone = 'America/New_York'
CREATE TEMP TABLE moments (id int, d date, t time, ts timestamp, tz timestamptz, n int, f float8)
INSERT INTO moments VALUES (1, '2024-01-31', '23:59:59.5', '2024-02-29 13:14:15.678901', '2024-03-09 02:30:00-05', 3, 1.5), (2, '2021-01-03', '00:00', '1969-12-31 23:59:59.25', '2024-11-03 01:30:00-04', -14, -0.3), (3, '0044-03-15 BC', '12:00:01', '0101-12-31 06:00 BC', '2024-11-02 01:30:00-04', 0, 2.25), (4, NULL, NULL, NULL, NULL, NULL, NULL), (5, '2000-12-31', '06:07:08.000009', '2000-01-01', '2024-11-03 01:30:00-05', 40, 0.001)
CREATE TEMP VIEW spans AS SELECT * FROM (VALUES (1, interval '1 year 2 months 3 days 04:05:06.789'), (2, interval '-1 month 45 days -30 hours'), (3, interval '1 day -1 hour'), (4, NULL), (5, interval '-27 months -100:00:00.5')) v(id, i)
CREATE TEMP VIEW ends AS SELECT * FROM (VALUES (1, date 'infinity', timestamp 'infinity', timestamptz 'infinity'), (2, '-infinity', '-infinity', '-infinity'), (3, NULL, NULL, NULL)) v(id, d, ts, tz)
SELECT d + n, n + d, d - n, d - date '2020-02-29', d + t, t + d, d + interval '1 month', d - interval '1 year 1 day', interval '36 hours' + d FROM moments ORDER BY id
SELECT d + i, ts + i, ts - i, tz + i, tz - i, i + tz, t + i, t - i, i + i, i - interval '1 day', -i FROM moments JOIN spans USING (id) ORDER BY id
SELECT tz + interval '1 day', tz - interval '1 day', tz + interval '24 hours', tz - interval '1 month 1 day 12 hours', tz + interval '0' FROM moments ORDER BY id
SELECT ts - timestamp '2001-02-03 04:05:06', tz - timestamptz '2024-07-01', timestamptz '2024-01-01' - tz, t - time '12:30', ts - d FROM moments ORDER BY id
SELECT i * f, f * i, i * n, i / f, i / 7, i * 0.37 FROM moments JOIN spans USING (id) ORDER BY id
SELECT interval '1 month' * 0.5, interval '1 month' / 3, interval '1 day' / 7, 2.5 * interval '1 month 1 day', interval '1 second' * 1e-7, - interval '1 day -2 hours'
SELECT interval '1 day' / 0 -- fails: 22012
SELECT interval '1 year' * 1e10 -- fails: 22008
SELECT i = interval '23 hours', i < interval '13 days 18:00:01', i >= interval '1 year', i <> i, i BETWEEN interval '22 hours' AND interval '23 hours' FROM spans ORDER BY id
SELECT d < timestamp '2024-01-31', d < timestamp '2024-01-31 00:00:01', d <= timestamp '2024-01-30 23:59', d > timestamp '2021-01-03', d >= timestamp '2021-01-03 01:00', d = timestamp '2021-01-03', timestamp '2021-01-03' <= d, timestamptz '2021-01-03 05:00Z' < d, timestamptz '2021-01-03 05:00Z' >= d, d <> ts, ts > d, tz > ts, d < timestamp 'infinity', d >= timestamptz '-infinity' FROM moments ORDER BY id
SELECT id FROM moments WHERE d >= date '2021-01-01' AND d < date '2021-01-01' + interval '1 year'
SELECT d + 1, d + interval '1 day', ts - interval '1 day', tz + interval '1 month 1 hour', isfinite(d), isfinite(ts), isfinite(tz), d::text, ts::text, tz::text, ts::time, tz::date, d::timestamptz, ts::timestamp(0), date_trunc('hour', tz), date_trunc('century', ts), tz AT TIME ZONE 'Asia/Tokyo', ts AT TIME ZONE 'PST' FROM ends ORDER BY id
SELECT date_part('year', d), date_part('epoch', tz), date_part('month', ts), extract(day FROM d), extract(century FROM ts), extract(epoch FROM timestamp 'infinity'), to_char(ts, 'YYYY') FROM ends ORDER BY id
SELECT d - date '2020-01-01' FROM ends -- fails: 22008
SELECT ts - ts FROM ends -- fails: 22008
SELECT extract(year FROM d), extract(quarter FROM d), extract(month FROM d), extract(week FROM d), extract(day FROM d), extract(dow FROM d), extract(isodow FROM d), extract(doy FROM d), extract(epoch FROM d), extract(isoyear FROM d), extract(decade FROM d), extract(century FROM d), extract(millennium FROM d), extract(julian FROM d) FROM moments ORDER BY id
SELECT extract(year FROM ts), extract(hour FROM ts), extract(minute FROM ts), extract(second FROM ts), extract(milliseconds FROM ts), extract(microseconds FROM ts), extract(epoch FROM ts), extract(julian FROM ts), extract('DAYS' FROM ts) FROM moments ORDER BY id
SELECT extract(year FROM tz), extract(day FROM tz), extract(hour FROM tz), extract(epoch FROM tz), extract(timezone FROM tz), extract(timezone_hour FROM tz), extract(timezone_minute FROM tz), extract(hour FROM t), extract(second FROM t), extract(epoch FROM t) FROM moments ORDER BY id
SELECT extract(year FROM i), extract(quarter FROM i), extract(month FROM i), extract(day FROM i), extract(hour FROM i), extract(minute FROM i), extract(second FROM i), extract(ms FROM i), extract(epoch FROM i), extract(decade FROM i), date_part('epoch', i) FROM spans ORDER BY id
SELECT date_part('year', d), date_part('hour', d), date_part('epoch', ts), date_part('second', ts), date_part('milliseconds', t), date_part('isoyear', d), date_part('timezone', tz) FROM moments ORDER BY id
SELECT u, date_part(u, timestamp '2021-01-03 04:05:06.7'), date_trunc(u, timestamp '2021-01-03 04:05:06.7'), date_trunc(u, timestamptz '2021-08-03 04:05:06.7'), date_trunc(u, timestamp '0123-08-03 04:05 BC') FROM (VALUES ('second'), ('minute'), ('hour'), ('day'), ('week'), ('month'), ('quarter'), ('year'), ('decade'), ('century'), ('millennium')) v(u) ORDER BY u
SELECT extract(year FROM d) AS y, sum(extract(epoch FROM ts - d)) / 3600, avg(extract(month FROM d)), max(extract(second FROM t))::int FROM moments GROUP BY extract(year FROM d) ORDER BY 1
SELECT extract(hour FROM date '2020-01-01') -- fails: 0A000
SELECT extract(fortnight FROM timestamp '2020-01-01') -- fails: 22023
SELECT extract(timezone FROM timestamp '2020-01-01') -- fails: 0A000
SELECT extract(week FROM interval '20 days') -- fails: 0A000
SELECT date_trunc('month', d), date_trunc('week', ts), date_trunc('quarter', ts), date_trunc('milliseconds', ts), date_trunc('hour', tz), date_trunc('minute', tz), date_trunc('day', tz), date_trunc('year', tz), date_trunc('day', tz, 'Asia/Kolkata'), date_trunc('hour', tz, 'Asia/Kolkata'), date_trunc('hour', t) FROM moments WHERE id <> 3 ORDER BY id
SELECT date_trunc('year', i), date_trunc('quarter', i), date_trunc('day', i), date_trunc('hour', i), date_trunc('second', i), justify_hours(i), justify_days(i), justify_interval(i), isfinite(i), i::text, i::time FROM spans ORDER BY id
SELECT date_trunc('epoch', timestamp '2020-01-01') -- fails: 22023
SELECT date_bin('15 minutes', ts, timestamp '2001-01-01 00:02:30'), date_bin('7 days', tz, timestamptz '2030-01-01') FROM moments ORDER BY id
SELECT date_bin('1 month', timestamp '2020-01-01', timestamp '2020-01-01') -- fails: 0A000
SELECT date_bin('0', timestamp '2020-01-01', timestamp '2020-01-01') -- fails: 22008
SELECT age(ts, timestamp '1999-03-31 18:00'), age(timestamp '2024-03-01', ts), age(tz, timestamptz '2023-01-31 12:00'), age(d, date '2024-03-01'), age(current_date), age(localtimestamp::date::timestamp) FROM moments WHERE id <> 3 ORDER BY id
SELECT make_date(2024, 2, 29), make_date(-44, 3, 15), make_time(8, 15, 23.5), make_time(24, 0, 0), make_timestamp(2013, 7, 15, 8, 15, 23.5), make_timestamptz(2024, 11, 3, 1, 30, 0), make_timestamptz(2013, 7, 15, 8, 15, 0, 'Europe/London'), make_timestamptz(2013, 7, 15, 8, 15, 0, '+0530'), make_interval(1, 2, 3, 4, 5, 6, 7.5), make_interval()
SELECT make_interval(days => n), make_interval(secs => f, hours => 1), make_date(2000 + n, id, 1), to_timestamp(f), to_timestamp(n * 1e8), to_timestamp(1700000000.123456), to_timestamp('-infinity'::float8) FROM moments ORDER BY id
SELECT make_date(2023, 2, 29) -- fails: 22008
SELECT make_date(0, 1, 1) -- fails: 22008
SELECT make_time(12, 60, 0) -- fails: 22008
SELECT to_timestamp('NaN'::float8) -- fails: 22008
SELECT tz AT TIME ZONE 'UTC', tz AT TIME ZONE 'europe/paris', tz AT TIME ZONE 'PST', tz AT TIME ZONE 'CET', tz AT TIME ZONE '+03', tz AT TIME ZONE 'UTC-5:30', tz AT TIME ZONE interval '-8 hours', tz AT TIME ZONE 'Etc/GMT+2', ts AT TIME ZONE 'UTC', ts AT TIME ZONE 'Asia/Tokyo', ts AT TIME ZONE '-02', ts AT TIME ZONE 'UTC' AT TIME ZONE 'America/Chicago', timezone('EST', d) FROM moments WHERE id <> 3 ORDER BY id
SELECT timestamp '2024-10-27 02:30' AT TIME ZONE z, timestamptz '2024-06-01 12:00Z' AT TIME ZONE z FROM (VALUES ('Europe/Berlin'), ('JST'), ('GMT+1'), (NULL)) v(z) ORDER BY z
SELECT now() AT TIME ZONE 'Mars/Olympus' -- fails: 22023
SELECT z::text, z::time, z + interval '3 hours', z - interval '1 day 1 minute', date '2024-01-01' + z, z AT TIME ZONE 'UTC', z AT TIME ZONE interval '5:30', extract(timezone FROM z), extract(epoch FROM z), extract(hour FROM z), z::timetz(0), z < timetz '20:00+00' FROM (VALUES (timetz '22:30:00.6+03'), ('01:00-07:30'), (NULL)) v(z) ORDER BY z -- fails: 42702
SELECT d::text, t::text, ts::text, tz::text, ts::date, ts::time, tz::date, tz::time, tz::timetz, tz::timestamp, d::timestamp, t::interval, date(ts), date(tz), ts::varchar(10), ts::text::timestamp FROM moments ORDER BY id
SELECT ts::timestamp(0), ts::timestamp(2), t::time(0), tz::timestamptz(3), ts::timestamp(6), timestamp(1) '1999-12-31 23:59:59.95', time(3) '01:02:03.4567' FROM moments ORDER BY id
SELECT interval '90' day, interval '1' year, interval '3' month, interval '2' hour, interval '5' minute, interval '1.5' second, interval '1-2' year to month, interval '1 2' day to hour, interval '1 2:03:04' day to minute, interval '2:03' minute to second, interval '2:03' hour to minute, interval '1.678' second(1), interval(0) '1.5 seconds', '14 months 3 days'::interval year, interval '1.5' day, interval '100000 hours'
SELECT i::interval year, i::interval month, i::interval day, i::interval hour, i::interval day to minute, i::interval(1) FROM spans ORDER BY id
SELECT (d, d + 10) OVERLAPS (date '2024-02-05', date '2024-01-01'), (ts, interval '1 day') OVERLAPS (timestamp '2000-01-01', interval '0'), (t, time '12:00') OVERLAPS (time '12:00', time '13:00'), (d, NULL::date) OVERLAPS (date '2020-01-01', date '2022-01-01') FROM moments ORDER BY id
SELECT generate_series(timestamp '2024-01-31', timestamp '2024-05-01', interval '1 month')
SELECT * FROM generate_series(date '2024-03-09', date '2024-03-12', interval '1 day')
SELECT g FROM generate_series(timestamptz '2024-11-03 03:00', timestamptz '2024-11-03 00:00', '-45 minutes') g
SELECT g::date FROM generate_series(timestamp '2024-03-31', timestamp '2024-01-01', '-1 month 1 day') g
SELECT generate_series(timestamp '2024-01-01', timestamp '2024-01-02', interval '0') -- fails: 22023
SELECT now() = transaction_timestamp(), now() = current_timestamp, statement_timestamp() >= now(), clock_timestamp() >= statement_timestamp(), current_date = now()::date, localtimestamp = now()::timestamp, localtime = now()::time, current_time = now()::timetz, extract(microseconds FROM current_timestamp(0)) % 1000000, length(timeofday())
SELECT sum(i), avg(i), min(i), max(i) FROM spans
SELECT i FROM (VALUES (interval '1 day -1 hour'), ('23:30'), (NULL), ('1 month -29 days -2 hours')) v(i) ORDER BY i DESC
SELECT min(i), max(i), max(DISTINCT i), array_agg(i ORDER BY i) FROM (VALUES (interval '1 day -1 hour'), ('23:30'), (NULL)) v(i)
SELECT DISTINCT i FROM spans ORDER BY 1
SELECT i FROM spans UNION SELECT interval '1 hour' ORDER BY i
SELECT i, count(*), rank() OVER (ORDER BY i), max(i) OVER () FROM spans GROUP BY i ORDER BY i
SELECT count(*) OVER (ORDER BY i RANGE BETWEEN interval '20 days' PRECEDING AND CURRENT ROW) FROM spans ORDER BY id
SET IntervalStyle = iso_8601
SELECT i::text FROM spans ORDER BY id
RESET IntervalStyle
SELECT to_char(ts, 'YYYY-MM-DD HH24:MI:SS.US'), to_char(ts, 'FMDay, FMDDth "of" FMMonth YYYY BC'), to_char(ts, 'DAY Day day DY Dy dy MONTH Month month MON Mon mon TMMonth|'), to_char(ts, 'HH HH12 FMHH12 AM pm A.M. p.m. SSSS MS FF1 FF4 ad B.C.'), to_char(ts, 'Y,YYY YYY YY Y FMYYYY IYYY IYY IY I CC Q J RM rm FMRM|'), to_char(ts, 'DDD IDDD D ID W WW IW DDTH MMth FMDDD yyyy-mm-dd hh24:mi:ss') FROM moments ORDER BY id
SELECT to_char(tz, 'YYYY-MM-DD"T"HH24:MI:SSOF TZ tz TZH:TZM FMOF'), to_char(d, 'DD/MM/YY'), to_char(t, 'HH12:MI AM'), to_char(ts, 'TZ OF'), to_char(ts, ''), to_char(ts, '"Q"Q \"YY\" "a\"b" \ é Hello FM-') FROM moments ORDER BY id
SELECT to_char(i, 'YYYY-MM-DD HH24:MI:SS.MS'), to_char(i, 'HH12 FMHH24 SSSS DDD WW W Q RM CC YY US') FROM spans ORDER BY id
SELECT to_char(interval '1 day', 'Month') -- fails: 22007
SELECT to_date('05 Dec 2000', 'DD Mon YYYY'), to_date('20240229', 'YYYYMMDD'), to_date('2024-2-9', 'YYYY-MM-DD'), to_date('  2000/JUN', 'YYYY MON'), to_date('1/2/69', 'MM/DD/YY'), to_date('1/2/70', 'MM/DD/YY'), to_date('March 3rd, 2021', 'Month DDth, YYYY'), to_date('2024 366', 'YYYY DDD'), to_date('2020-53-7', 'IYYY-IW-ID'), to_date('2021 01', 'IYYY IW'), to_date('2021 010', 'IYYY IDDD'), to_date('2460000', 'J'), to_date('44 BC 03 15', 'YYYY BC MM DD'), to_date('21 05', 'CC YY'), to_date('19', 'CC'), to_date('2,024 viii', 'Y,YYY RM'), to_date('2024 10', 'YYYY WW'), to_date('2024 3 2', 'YYYY MM W'), to_date('', 'YYYY'), to_date('2024', 'YYYY-MM-DD'), to_date('2024-01-02 junk', 'YYYY-MM-DD'), to_date('Friday 2024-Q3', 'Day YYYY-"Q"Q'), to_date('2024-00-00', 'YYYY-MM-DD')
SELECT to_timestamp('2024-11-03 01:30:15.12', 'YYYY-MM-DD HH24:MI:SS.MS'), to_timestamp('12:05 am 2020', 'HH:MI AM YYYY'), to_timestamp('2020 3:05 P.M.', 'YYYY HH12:MI P.M.'), to_timestamp('2020-06-01T10:00:00-03:30', 'YYYY-MM-DD"T"HH24:MI:SSTZH:TZM'), to_timestamp('2000 -10', 'YYYY TZH'), to_timestamp('2000 45296', 'YYYY SSSS'), to_timestamp('2000 1.23456', 'YYYY SS.FF2'), to_timestamp('2000 1.020.001230', 'YYYY SS.MS.US'), to_timestamp('2000+   JUN', 'YYYY/MON'), to_timestamp('2000 JUN', 'FXYYYY MON'), to_timestamp('20240102030405', 'YYYYMMDDHH24MISS'), to_timestamp('2000y6m1d', 'YYYYtMMtDDt')
SELECT to_date(to_char(d, 'DD.MM.YYYY AD'), 'DD.MM.YYYY AD'), to_timestamp(to_char(tz, 'J SSSS TZH'), 'J SSSS TZH') FROM moments ORDER BY id
SELECT to_date('2023-02-29', 'YYYY-MM-DD') -- fails: 22008
SELECT to_date('2023-13-01', 'YYYY-MM-DD') -- fails: 22008
SELECT to_date('2023-xx-01', 'YYYY-MM-DD') -- fails: 22007
SELECT to_date('2023 Foo', 'YYYY Mon') -- fails: 22007
SELECT to_date('20231', 'YYYYMMDD') -- fails: 22007
SELECT to_date('2023 10 5', 'YYYY IW ID') -- fails: 22007
SELECT to_date('2023 2024', 'YYYY YYYY') -- fails: 22007
SELECT to_date('100', 'DDD') -- fails: 22007
SELECT to_timestamp('13:00', 'HH:MI') -- fails: 22007
SELECT to_timestamp('24:00', 'HH24:MI') -- fails: 22008
SELECT to_timestamp('2000    JUN', 'FXYYYY MON') -- fails: 22007
SELECT to_timestamp('2000 EST', 'YYYY TZ') -- fails: 0A000
SELECT date 'infinity' - 1, date '5874897-12-31' - 1, timestamp '4713-01-01 BC' + interval '1 day', date('2024-05-06'), timestamp '2024-01-01' + '1 day', date '2024-03-01' - '2024-01-01', tz - '1 hour'::interval, '2024-01-01' < d FROM moments ORDER BY id
SELECT timestamp '200000-01-01' + interval '100000 years' -- fails: 22008
SELECT date '2024-01-01' + 2147483647 -- fails: 22008
SELECT date '2024-01-01' + '1' -- fails: 42725
SET TimeZone = 'Europe/London'
SELECT to_char(tz, 'TZ'), to_char(tz + interval '5 months', 'TZ') FROM moments WHERE id = 1
SET TimeZone = 'Asia/Kathmandu'
SELECT to_char(tz, 'TZ OF'), date_trunc('hour', tz), tz::text, extract(timezone_minute FROM tz), t::timetz FROM moments ORDER BY id
SET TimeZone = 'America/Sao_Paulo'
SELECT date_trunc('day', timestamptz '2018-11-04 12:00'), date '2018-11-04'::timestamptz, to_char(timestamptz '2018-11-04 12:00', 'TZ'), timestamptz '2018-02-16 23:30' + interval '1 day'
SET TIME ZONE -7
SELECT tz::text, tz::date, date_trunc('day', tz), extract(hour FROM tz), to_char(tz, 'HH24 TZ') FROM moments ORDER BY id
SET TimeZone = 'UTC'
SELECT to_char(tz, 'HH24 TZ OF'), tz::text FROM moments ORDER BY id
