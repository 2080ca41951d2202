create temp table blobs (id int, b bytea, u uuid)
insert into blobs values (1, '\x00ff415c0a27', 'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'), (2, '', '{00000000000000000000000000000001}'), (3, null, null), (4, 'héllo', null)
select b::text, b || '\x01', length(b), octet_length(b), bit_length(b), bit_count(b), md5(b), sha224(b), sha256(b), sha384(b), sha512(b) from blobs order by id
select encode(b, 'hex'), encode(b, 'base64'), encode(b, 'escape'), decode(encode(b, 'escape'), 'escape'), decode(encode(b, 'base64'), 'BASE64'), b::text::bytea from blobs order by id
select encode(repeat('a', 57)::bytea, 'base64'), encode(repeat('a', 100)::bytea, 'base64'), decode('41 42', 'hex'), decode(e'YW\nJj', 'base64')
select decode('abc', 'hex') -- fails: 22023
select decode('zz', 'hex') -- fails: 22023
select decode('YQ', 'base64') -- fails: 22023
select decode('Y*==', 'base64') -- fails: 22023
select decode('\9', 'escape') -- fails: 22P02
select encode('a', 'rot13') -- fails: 22023
select substr(b, 2), substring(b from 0 for 3), overlay(b placing '\x0102' from 2 for 1), position('\x41' in b), btrim(b, '\x0027'), ltrim(b, 'h'), trim(trailing 'ol'::bytea from b), b like 'h__llo', b not like '%A%' from blobs order by id
select get_byte(b, 1), set_byte(b, 0, 300), get_bit(b, 9), set_bit(b, 9, 0) from blobs where id in (1, 3, 4) order by id
select get_byte('a', 1) -- fails: 2202E
select set_bit('a'::bytea, 1, 2) -- fails: 22023
select string_agg(b, '\x2c' order by id), string_agg(b, null order by id desc), string_agg(b, b) filter (where id = 3) from blobs
select convert_to('é€', 'UTF8'), convert_to('é', 'latin1'), convert_to('€', 'WIN1252'), convert_from('\xc3a9', 'utf-8'), convert_from('\xe9', 'ISO_8859_1'), convert('\xe9', 'LATIN1', 'UTF8'), length('\xc3a9'::bytea, 'UTF8')
select convert_from('\xff', 'UTF8') -- fails: 22021
select convert_from('\x00', 'UTF8') -- fails: 22021
select convert_to('€', 'LATIN1') -- fails: 22P05
select convert_to('a', 'nope') -- fails: 22023
select u::text, u::varchar(8), u::text::uuid, 'id ' || u, uuid_send(u), int4send(-id), int8send(id) from blobs order by id
select md5('a')::uuid, concat('\x01'::bytea), 'a' || '\x01'::bytea
select ('x' || id)::uuid from blobs -- fails: 22P02
select B'101' || B'01', B'101' & B'110', B'101' | B'110', B'101' # B'110', ~B'101', B'10011' << 2, B'10011' >> 2, B'101' << -1, B'101' >> 9, X'1F'
select B'101' & B'1' -- fails: 22026
select length(B'101'), bit_length(B'101'), octet_length(B'101010101'), bit_count(B'1011'), position(B'01' in B'1101'), substring(B'110010' from 2 for 3), overlay(B'0000' placing B'11' from 2), get_bit(B'010', 1), set_bit(B'000', 2, 1)
select get_bit(B'1', 1) -- fails: 2202E
select 44::bit(10), 44::bit(3), (-44)::bit(12), 5::bit, (-1)::bigint::bit(66), id::bit(4), B'1110'::int, X'FFFFFFFF'::int, X'FFFFFFFF'::bigint from blobs order by id
select '101'::bit(5), B'10111'::bit(2), B'10111'::varbit(3), B'1'::varbit(3), '101'::varbit::text, B'101'::bit, ('x' || substr(md5('a'), 1, 8))::bit(32)::int
select B'1' < B'01', B'10' > B'1', B'10' = B'100', B'11' = B'11'
select X'1FFFFFFFF'::int -- fails: 22003
select '12'::bit(2) -- fails: 22P02
select bit_and(x), bit_or(x), bit_xor(x) from (values (B'110'), (B'011')) t (x)
drop table blobs
