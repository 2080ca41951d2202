create temp table words (id int, t text, v varchar(6), c char(5), n int, b boolean)
insert into words values (1, 'Hello, wörld', 'abc', 'ab', 2, true), (2, '', '', '', 0, false), (3, null, null, null, null, null), (4, '  straße 😀 x ', 'a b   ', ' é', -2, true), (5, 'it''s a\b', 'abcdef    ', 'abcde  ', 40, false)
select v, c, length(t), length(v), length(c), char_length(c), octet_length(t), octet_length(c), bit_length(t) from words order by id
select upper(t), lower(t), initcap(t), reverse(t), upper(c), md5(t), ascii(t) from words order by id
select t || c || '|', c || n, n || t, t || b, b || v, c::text, c::varchar, v::char(4), t::varchar(3), t::char, c::char(7), c::char(2) from words order by id
select concat(t, c, n, b), concat_ws('-', t, c, n, b), concat_ws(t, 1, null, 2), concat(null), concat_ws(',', null) from words order by id
select concat(1.50, 2.5::float8, true, 'x'::"char", 'y'::name, '\x01'::bytea), 'a' || 1.50, 1 || 'a', 'a' || null
select substr(t, 2), substr(t, 0, 3), substr(t, -1, 4), substr(t, n), substr(t, n, 3), substr(t, 2, abs(n)), substr(t, -5, 2), substr(t, 0, null) from words order by id
select substring(t from 2 for 3), substring(t for 2), substring(t from n), left(t, n), right(t, n), left(c, 4) from words order by id
select substr(t, 1, n) from words -- fails: 22011
select substr('abc', 1, -1) -- fails: 22011
select trim(t), ltrim(t), rtrim(t), btrim(t, ' Hxd'), trim(leading 'H' from t), trim(trailing from t), trim(both from c), trim(e'\t a' || chr(160)) from words order by id
select replace(t, 'l', 'LL'), replace(t, '', 'x'), translate(t, 'lol😀', '12'), position('l' in t), strpos(t, ''), strpos(t, 'x'), starts_with(t, 'He'), t ^@ '' from words order by id
select lpad(t, 5), rpad(t, 15, 'éx'), lpad(t, n, '*'), rpad(v, 8, ''), lpad(v, 8, c), lpad(t, -1), repeat(v, n), repeat('ab', 2), repeat('ab', -1) from words order by id
select repeat('abcd', 1000000000) -- fails: 54000
select lpad('a', 2000000000) -- fails: 54000
select overlay(t placing 'XY' from 2), overlay(t placing 'XY' from 2 for n), overlay(t placing '' from 50) from words order by id
select overlay('abc' placing 'x' from 0) -- fails: 22011
select split_part(t, ' ', 2), split_part(t, ' ', -1), split_part(t, '', 1), split_part(t, '', 2), split_part(t, 'l', id), split_part(t, ',', 9) from words order by id
select split_part('a', ',', 0) -- fails: 22023
select string_to_array(t, ' '), string_to_array(t, null), string_to_array(t, ''), string_to_array(t, 'l', ''), string_to_array(v, 'b', null) from words order by id
select * from string_to_table('a,b,,c', ',', 'b')
select string_to_table('x y', ' ')
select quote_ident(t), quote_literal(t), quote_nullable(t), quote_literal(n), quote_nullable(b), quote_literal(c) from words order by id
select quote_ident('select'), quote_ident('name'), quote_ident('a1'), quote_ident('1a'), quote_ident('A"b'), quote_ident('between')
select format('%s|%L|%5s|%-5s|%%', t, t, n, b), format('%2$s %1$s %s', c, n), format('%*s|%-*s|', n, 'a', 3, 'b'), format(v) from words order by id
select format('%I.%I', 'My', 'table'), format('%1$*2$s|', 'a', 4), format(null, 1), format('%s %s', variadic array['a', 'b'])
select format('%s %s', 1) -- fails: 22023
select format('%d', 1) -- fails: 22023
select format('%', 1) -- fails: 22023
select format('%0$s', 1) -- fails: 22023
select format('%I', null) -- fails: 22004
select parse_ident('A."B c" . d'), parse_ident('a.b(int)', false), parse_ident('"a""b"')
select parse_ident('a.') -- fails: 22023
select parse_ident('a b') -- fails: 22023
select to_hex(255), to_hex(-1), to_hex(-1::bigint), to_hex(0), chr(65), chr(128512), chr(id + 232) from words order by id
select chr(0) -- fails: 54000
select chr(55296) -- fails: 54000
select length(normalize(U&'e\0301')), normalize('ﬁ', nfkc), U&'e\0301' is normalized, 'é' is not nfd normalized, reverse(U&'e\0301x')
select unistr('d\0061t\+000061 \u00e9 \U0001F600 \\ \D83D\DE00')
select unistr('\x') -- fails: 42601
select upper('ǆ ŉ ÿ ﬁ ß ẞ'), lower('İ ΑΣ ẞ'), initcap('o''neil mc-gee 1st éCOLE a_b')
insert into words (v) values ('abcdefg') -- fails: 22001
insert into words (c) values ('abcdef') -- fails: 22001
update words set v = t -- fails: 22001
update words set c = t || md5(random()::text) -- fails: 22001
select id from words where c = 'ab' or c = v order by id
select repeat('é', 40)::name, 'abc'::"char", 65::"char", 'A'::"char"::int, 'r'::"char"::text || 'x', t::name, t::"char", text(c), name(v) from words order by id
select 12345::varchar(3), true::char(2), 1.5::char(5), 'a' ~<~ 'b'
select t like 'H%', t like '%\\%', t like '_', t not like '%ö%', t ilike '%WÖR%', t not ilike 'h%', c like 'ab', c like 'ab%', t like v, t like v || '%' from words order by id
select 'a_b' like 'a\_b', 'axb' like 'a\_b', 'a%' like 'a#%' escape '#', 'a\' like 'a\' escape '', 'a#' like 'a##' escape '#', 'ab' like 'a\b', 'É_' ilike 'é\_', 'a' like 'a\'
select 'ab' like 'a\' -- fails: 22025
select 'a' like 'a' escape 'xy' -- fails: 22025
select t like any (array['H%', '%x%']), t not like all (array['H%', '']) from words order by id
select t similar to 'H%(d|x)', t not similar to '%[[:space:]]%', v similar to '[a-c]{3}', v similar to v, 'a.c' similar to 'a.c', 'abc' similar to 'a.c', 'a%' similar to 'a#%' escape '#' from words order by id
select substring('foobar' similar '%#"o_b#"%' escape '#'), substring('foobar' from '#"o_b#"%' for '#'), similar_to_escape('a%[^]_]\"(b)\"')
select t ~ 'l+', t ~* '^HELLO', t !~ '\d', t !~* 'WÖ', t ~ '^\w+, \w+$', t ~ '\ywörld\y', t ~ '\mx\M', c ~ 'b$', t ~ v, t ~ '', t ~ '[[:upper:]]', t ~ '(.)\1' from words order by id
select e'a\nb' ~ 'a.b', e'a\nb' ~ '(?n)a.b', e'a\nb' ~ '^b', e'a\nb' ~ '(?n)^b', e'a\n' ~ 'a$', 'a.b' ~ '***=a.b', 'ab' ~ '(?x) a b # c', 'a{' ~ 'a{', ']' ~ '[]]', '-' ~ '[a-]', 'A' ~ '\x41', 'a b' ~ 'a\b', '_' ~ '[^\W]', 'a' ~* '[^A]'
select 'a' ~ '(' -- fails: 2201B
select 'a' ~ '[a' -- fails: 2201B
select 'a' ~ '*a' -- fails: 2201B
select 'a' ~ 'a**' -- fails: 2201B
select 'a' ~ 'a{2,1}' -- fails: 2201B
select 'a' ~ '\p{L}' -- fails: 2201B
select 'a' ~ '[z-a]' -- fails: 2201B
select 'a' ~ '\1' -- fails: 2201B
select 'a' ~ '[[:nope:]]' -- fails: 2201B
select repeat('a', 3000) ~ '^(a+)+\yb', regexp_match(repeat('ab', 3000), '(a|b)*')
select regexp_replace(t, 'l', 'L'), regexp_replace(t, '\s+', '_', 'g'), regexp_replace(t, '(\w+), (\w+)', '\2 \1'), regexp_replace(t, '[aeiou]', '<\&>', 'gi'), regexp_replace(t, 'l*', '-', 'g'), regexp_replace(t, '^\s+|\s+$', '', 'g') from words order by id
select regexp_replace('abc', 'b', '\\\x\3\'), regexp_replace('banana', 'a', 'X', 3), regexp_replace('banana', 'a', 'X', 1, 2), regexp_replace('banana', 'A', 'X', 3, 0, 'i'), regexp_replace('aaa', '^a', 'X', 'g'), regexp_replace('1234567', '(\d)(?=(\d{3})+$)', '\1,', 'g'), regexp_replace('aXbX', '(?<=a)X', '', 'g')
select regexp_replace('a', 'a', 'b', 'z') -- fails: 22023
select regexp_match(t, '(\w)(\w)(z)?'), regexp_match(t, 'L+', 'i'), substring(t from '\w+'), substring(t from ', (.)'), substring(t from 'z*') from words order by id
select regexp_match('abcd', 'a|ab|abc'), regexp_match('abc01234xyz', '(.*?)(\d+)(.*)'), regexp_match('abc01234xyz', '(.*)(\d+)(.*)'), regexp_match('weeknights', '(week|wee)(night|knights)'), regexp_match('bc', '(a*)*'), regexp_match('abab', '(a|b)+'), regexp_match('aaa', '(a+)+'), regexp_match('abcabc', '(\w+)\1'), regexp_match('<a><b>', '<(.+?)>')
select regexp_matches('a1 b22', '([a-z])(\d+)', 'g')
select * from regexp_matches('foo', 'o')
select regexp_matches('foo', 'x')
select regexp_match('a', 'a', 'g') -- fails: 22023
select regexp_split_to_array(t, '\s+'), regexp_split_to_array(t, ''), regexp_split_to_array(t, '\s*'), regexp_split_to_array(t, 'L', 'i') from words order by id
select regexp_split_to_table('a, b,c,', ',\s*')
select regexp_count(t, 'l'), regexp_count(t, 'L', 4, 'i'), regexp_count(t, ''), regexp_like(t, 'hello', 'i'), regexp_instr(t, 'l'), regexp_instr(t, 'l+', 1, 2, 1), regexp_instr(t, '(o)(,)', 1, 1, 0, '', 2), regexp_substr(t, '\w+', 1, 2), regexp_substr(t, '(\w)(\w)', 2, 1, 'i', 2) from words order by id
select regexp_count('a', 'a', 0) -- fails: 22023
drop table words
select substring('abc' from 2 for null), substring('Thomas' from '...$'), substring('abcdef', '2'), substring('hello' from 2::bigint::int)
select 'abc'::char(5) in ('abc','x'), nullif('a'::char(3),'a'), case 'a'::char(3) when 'a' then 1 end, 'a'::char(3) is distinct from 'a', 'a'::char(3) between 'a' and 'a', greatest('a'::char(3),'b'), 'a '::char(3) = 'a '::varchar, 'a '::char(3) = 'a '::text
select concat(array[1,2], row(1,'a b'), date '2020-01-01', '{"a":1}'::jsonb, interval '1 day'), 'x' || date '2020-01-01', format('%L %s', array['a'], timestamp '2020-01-01'), quote_literal(1.5), quote_nullable(null::int), quote_nullable(null)
select concat_ws(',', variadic array['a',null,'b']), concat(variadic array[1,2])
select (regexp_match('a1', '(\w)(\d)'))[2], (regexp_split_to_array('a b', ' '))[1], (regexp_matches('ab', '.', 'g'))[1]
select m[1], o from regexp_matches('a1b2', '\d', 'g') with ordinality t(m, o)
select 'a' similar to 'a' escape null, 'a' like 'a' escape null, null ~ 'a', 'a' ~ null, regexp_replace('a','a',null), split_part(null,',',1), left('a',null), lpad(null,3), string_to_array(null,','), trim(null)
select left('abc', -2147483648), right('abc', 2147483647), substr('abc', 2147483647, 2147483647), substr('abc', -2147483647, 2147483647)
select upper(t), count(*) from (values ('a'),('A')) v(t) group by upper(t)
select substr(t,n,1), t ~ 'a', count(*) from (values ('a',1),('A',1)) v(t,n) group by 1,2 order by 1
select substring(string_agg(t,'') from '[a-z]+'), substr((select 'abc'), (select 2), (select 1)), substr(max(t), min(n), 1) from (values ('a',1),('b',1)) v(t,n)
select 'Éa' ilike p, 'Éa' like p, 'é😀' like '_\😀' from (values ('é_'),('%_a'),('%__a'),('_')) v(p)
select translate('abc','','x'), ltrim('é😀a','😀é'), initcap('ǆa ßa'), length('😀'), ascii('😀'), 'a' < 'B', md5(''), to_hex(2147483648), char_length('a'::varchar), bit_length('a'::char(3))
select array['a ','bcd']::char(2)[], array['abcd']::varchar(2)[], '{1}'::bit(1)[]
select 'abc' ~ any(array['x','b']), 'abc' ilike any (array['A%']), 'abc' operator(pg_catalog.~) '^(abc)$' collate pg_catalog.default
select 1 like '1' -- fails: 42883
select length(1) -- fails: 42883
select 1 || 2 -- fails: 42883
