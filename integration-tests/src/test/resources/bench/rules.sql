CREATE EXTENSION IF NOT EXISTS pgcrypto;
CREATE EXTENSION IF NOT EXISTS fuzzystrmatch;
CREATE EXTENSION IF NOT EXISTS "uuid-ossp";
CREATE TYPE mood AS ENUM ('low', 'fair', 'high');
CREATE TABLE pair (a integer, e text);
CREATE TABLE samples (
    id integer, yes boolean, i2 smallint, j2 smallint, i4 integer, j4 integer, i8 bigint, j8 bigint, f4 real, g4 real,
    f8 float8, g8 float8, n numeric(12,2), m numeric(6,2), words text, word text, digits text, day_text text, bits text,
    padded char(12), bytes bytea, day date, due date, clock time, clock_zoned timetz, moment timestamp, later timestamp,
    zoned timestamptz, zoned_later timestamptz, span interval, key uuid, mood mood, numbers integer[], texts text[],
    object_json json, list_json json, object_jsonb jsonb, list_jsonb jsonb, number_jsonb jsonb);
INSERT INTO samples
SELECT id, h % 2 = 0, 1 + h % 999, 1 + h % 7, 1 + h % 99991, 1 + h % 9, 1 + h % 9999991, 1 + h % 5,
       (1 + h % 997)::float8 / 1000, 1 + (h % 89)::float8 / 16, (1 + h % 99991)::float8 / 100000, 1 + (h % 997)::float8 / 128,
       (100 + h % 99900) * 0.01, (100 + h % 800) * 0.01, 'Order ' || h % 99991 || ' of green tea', 'e' || h % 7, h % 99991,
       date '2020-01-01' + (h % 1500)::int, (h % 65536)::int::bit(16)::text, 'k' || h % 9973, ('bytes ' || h)::bytea,
       moment::date, moment::date + (h % 40)::int, moment::time, (moment::time || '+00')::timetz, moment,
       moment + h % 9000 * interval '1 minute', moment, moment + h % 9000 * interval '1 minute',
       h % 40 * interval '1 day' + h % 5000 * interval '1 second', md5(id::text)::uuid,
       (ARRAY['low', 'fair', 'high'])[1 + h % 3]::mood, ARRAY[h % 5, h % 7, h % 9], ARRAY['a', 'k' || h % 7],
       object::json, list::json, object::jsonb, list::jsonb, (h % 999)::text::jsonb
FROM (SELECT id, h, timestamp '2020-01-01' + h % 99999989 * interval '1 second' AS moment,
             '{"a": ' || h % 1000000 || ', "b": {"c": "x' || h % 7 || '"}, "d": [1, 2.5], "e": null}' AS object,
             '[' || h % 1000000 || ', "k' || h % 7 || '", {"a": 1}]' AS list
      FROM (SELECT id, id * 2654435761 % 1000000007 AS h FROM generate_series(1, {rows}) id) hashed) numbers
--------
-- An entry is a kind, regular expressions for the names that it covers, an arrow and a text. The first match counts.

-- type: its value as a first argument, and as a later one.
type bool ==> yes ; j2 > 3
type int2 ==> i2 ; j2
type int4 any anyelement anynonarray anycompatible ==> i4 ; j4
type int8 ==> i8 ; j8
type float4 ==> f4 ; g4
type float8 ==> f8 ; g8
type numeric ==> n ; m
type text ==> words ; word
type varchar name char ==> words::"{type}" ; word::"{type}"
type bpchar ==> padded ; word::char(4)
type bytea ==> bytes ; 'e'::bytea
type bit ==> i4::bit(16) ; j4::bit(16)
type varbit ==> bits::varbit
type date ==> day ; due
type time ==> clock ; later::time
type timetz ==> clock_zoned
type timestamp ==> moment ; later
type timestamptz ==> zoned ; zoned_later
type interval ==> span ; interval '1 day 90 minutes'
type uuid ==> key
type oid ==> i4::oid ; j4::oid
type anyenum ==> mood ; 'fair'::mood
type anyarray anycompatiblearray _int4 ==> numbers ; ARRAY[j4]
type _text ==> texts ; '{b,c}'::text[]
type _float8 ==> ARRAY[0.25, 0.75]::float8[]
type record ==> ROW(i4, word) ; ROW(j4, word)
type json ==> object_json
type jsonb ==> object_jsonb ; '{"a": 7}'::jsonb
type jsonpath ==> '$.a > 50'::jsonpath

-- arguments: those that a function needs in place of its types' values, where _ keeps one.
arguments acosh exp \^\(numeric,numeric\) pow(er)?\(numeric,numeric\) ==> m
arguments factorial ==> j8
arguments ascii ==> word
arguments chr char\(int4\) ==> 64 + j4
arguments date_trunc ==> 'day' ; _ ; 'Europe/Berlin'
arguments (date_part|extract)\(text,date\) ==> 'month'
arguments date_part extract ==> 'hour'
arguments date_bin ==> interval '15 minutes' ; _ ; '2020-01-01'
arguments timezone\(text.* ==> 'Europe/Berlin'
arguments timezone ==> interval '2 hours'
arguments make_date make_timestamp(tz)? ==> 2000 + j4 ; _ ; _ ; _ ; _ ; _ ; 'Europe/Berlin'
arguments make_time make_interval ==> j4
arguments to_char\(interval.* ==> _ ; 'DD HH24:MI'
arguments to_char\(time.* ==> _ ; 'YYYY-MM-DD HH24:MI'
arguments to_char ==> _ ; '99,999,990.00'
arguments to_date to_timestamp\(text,text\) ==> day_text ; 'YYYY-MM-DD'
arguments to_number ==> digits ; '99999'
arguments generate_series\(time.* ==> _ ; _ ; interval '1 day'
arguments generate_series\(int4.* ==> 1 ; _ ; 2
arguments generate_series\(int8.* ==> 1::int8 ; _ ; 2::int8
arguments generate_series ==> 1.0 ; _ ; 2.0
arguments width_bucket\(any.* ==> j4 ; ARRAY[2, 4, 8]
arguments width_bucket ==> _ ; 0 ; 500 ; 10
arguments percentile_(cont|disc)\(float8.* ==> 0.5
arguments ntile ==> 4
arguments lag lead nth_value ==> _ ; 2
arguments string_agg ==> _ ; ','
arguments (json|jsonb)_object_agg ==> words
arguments array_(length|lower|upper) generate_subscripts trim_array ==> _ ; 1
arguments array_fill ==> _ ; ARRAY[3]
arguments array_to_string ==> _ ; ',' ; '-'
arguments string_to_(array|table) ==> _ ; ' ' ; 'of'
arguments split_part ==> _ ; ' ' ; 2
arguments [lr]pad ==> _ ; 30 ; '*'
arguments format\(text\) ==> words
arguments format ==> '%s: %s' ; words ; i4
arguments concat concat_ws num_(non)?nulls ==> word ; words ; i4
arguments !?~~\*?\(bytea.* ==> _ ; '%12%'::bytea
arguments !?~~\*? (not)?like text(ic)?n?like ==> _ ; '%12%'
arguments like_escape similar_to_escape ==> _ ; '#'
arguments !?~\*?\((text|name|bpchar),text\) textregexeq regexp_(like|match|matches|split_to_array|split_to_table) substring\(text,text\) ==> _ ; '[0-9]+' ; 'i'
arguments regexp_replace\(text,text,text(,text)?\) ==> _ ; '([0-9]+) of' ; '<\1>' ; 'g'
arguments regexp_replace ==> _ ; '[0-9]+' ; '#' ; 2 ; 1 ; 'i'
arguments regexp_count ==> _ ; '[0-9]' ; 2 ; 'i'
arguments regexp_instr ==> _ ; '[0-9]+' ; 2 ; 1 ; 0 ; 'i' ; 0
arguments regexp_substr ==> _ ; '[0-9]+' ; 2 ; 1 ; 'i' ; 0
arguments substring\(text,text,text\) ==> _ ; '%#"[0-9]+#" %' ; '#'
arguments encode ==> _ ; 'hex'
arguments decode ==> md5(word) ; 'hex'
arguments digest ==> _ ; 'sha256'
arguments hmac ==> _ ; _ ; 'sha256'
arguments convert convert_from convert_to length\(bytea,name\) ==> _ ; 'UTF8' ; 'LATIN1'
arguments normalize is_normalized ==> _ ; 'NFC'
arguments parse_ident ==> word
arguments [gs]et_(bit|byte) ==> _ ; 3 ; 1
arguments pg_size_bytes ==> digits || ' kB'
arguments uuid_generate_v[35] ==> _ ; words
arguments json_array_(length|element|element_text|elements|elements_text) ->>?\(json,int4\) ==> list_json ; 1
arguments jsonb_array_(length|element|element_text|elements|elements_text) (->>?|-|jsonb_delete)\(jsonb,int4\) ==> list_jsonb ; 1
arguments ->>? jsonb?_object_field(_text)? \? jsonb_exists (-|jsonb_delete)\(jsonb,text\) ==> _ ; 'a'
arguments jsonb?_extract_path(_text)? jsonb_delete\(jsonb,_text\) ==> _ ; 'b' ; 'c'
arguments jsonb?_build_(object|array) ==> 'id' ; id ; 'words' ; words ; 'n' ; n
arguments jsonb_insert ==> _ ; '{d,1}'
arguments jsonb_set_lax ==> _ ; _ ; _ ; _ ; 'use_json_null'
arguments jsonb_path_.* ==> _ ; _ ; '{}' ; false
arguments jsonb?_object ==> texts ; texts

-- call: the whole expression, for a rule that no signature leads to.
call cast\(\*,text\) ==> i4::text
call cast\(text,\*\) ==> digits::integer
call cast\(text,numeric\) ==> digits::numeric
call cast\(text,anyenum\) ==> (ARRAY['low', 'high'])[1 + j4 % 2]::mood
call cast\(text,jsonpath\) ==> ('$.' || word)::jsonpath
call cast\(jsonpath,text\) ==> ('$.' || word)::jsonpath::text
call cast\(int4,char\) ==> (64 + j4)::"char"
call cast\(int4,bit\) ==> i4::bit(16)
call cast\(int8,bit\) ==> i8::bit(32)
call cast\(jsonb,bool\) ==> to_jsonb(yes)::boolean
call cast\(jsonb,int2\) ==> number_jsonb::int2
call cast\(jsonb,int4\) ==> number_jsonb::int4
call cast\(jsonb,int8\) ==> number_jsonb::int8
call cast\(jsonb,float4\) ==> number_jsonb::float4
call cast\(jsonb,float8\) ==> number_jsonb::float8
call cast\(jsonb,numeric\) ==> number_jsonb::numeric
call fit\(bit\) ==> bits::varbit::bit(8)
call fit\(varbit\) ==> bits::varbit(8)
call fit\(bpchar\) ==> words::char(10)
call fit\(varchar\) ==> words::varchar(10)
call fit\(numeric\) ==> n::numeric(10,1)
call fit\(interval\) ==> span::interval(0)
call fit\(time\) ==> clock::time(0)
call fit\(timetz\) ==> clock_zoned::timetz(0)
call fit\(timestamp\) ==> moment::timestamp(0)
call fit\(timestamptz\) ==> zoned::timestamptz(0)
call order\(anyenum\) ==> rank() OVER (ORDER BY mood)
call order\(bit\) ==> rank() OVER (ORDER BY i4::bit(16))
call order\(varbit\) ==> rank() OVER (ORDER BY bits::varbit)
call order\(interval\) ==> rank() OVER (ORDER BY span)
call order\(numeric\) ==> rank() OVER (ORDER BY n / j4)
call order\(timetz\) ==> rank() OVER (ORDER BY clock_zoned)
call order\(jsonb\) ==> rank() OVER (ORDER BY object_jsonb)
call column\(json\) ==> (SELECT a FROM json_to_record(object_json) AS r (a integer))
call column\(jsonb\) ==> (SELECT a FROM jsonb_to_record(object_jsonb) AS r (a integer))
call json_populate_record ==> json_populate_record(NULL::pair, object_json)
call jsonb_populate_record ==> jsonb_populate_record(NULL::pair, object_jsonb)
call json_populate_recordset ==> json_populate_recordset(NULL::pair, ('[' || object_json || ']')::json)
call jsonb_populate_recordset ==> jsonb_populate_recordset(NULL::pair, jsonb_build_array(object_jsonb))
call log\(numeric,numeric\) ==> log(m + 2, n + 1)
call pg_size_pretty\(numeric\) ==> pg_size_pretty(n * 1000)

-- unchecked: the two servers rightly give different values.
unchecked random gen_random_uuid uuid_generate_v4 now timeofday (clock|statement|transaction)_timestamp version current_(database|user) session_user getpgusername ==> they vary
unchecked sum\(float4\) ==> PostgreSQL rounds each step to four bytes

-- untimed: why a rule has no timing.
untimed .*\(opaque\) ==> PostgreSQL has no such argument
untimed cast\(unknown,.* ==> they take only a literal
untimed store persist spell ==> they run only in a write
untimed pg_sleep.* pg_(try_)?advisory_.* pg_(cancel|terminate)_backend pg_export_snapshot set_config (next|curr|last|set)val txid_current ==> they wait, lock, or use a session's or a sequence's state
untimed .*\[0\] show .*[(,]_?(reg[a-z]+|aclitem|int2vector|oidvector|pg_node_tree|pg_lsn|[ctx]id|void)[,)].* (make)?acl.* to_reg.* oidvectortypes ==> only the system catalogs have their types
untimed _pg_.* pg_(?!typeof|size_).* has_.*_privilege .*_description format_type row_security_active current_setting ==> they describe the server or its catalog, which differs between the two
