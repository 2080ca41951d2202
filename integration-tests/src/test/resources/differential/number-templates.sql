create temp table amounts (id int, n numeric(14, 4))
insert into amounts values (1, 0), (2, 0.1), (3, -0.1), (4, 12), (5, -485), (6, 148.555), (7, -3148.5), (8, 1234567.891), (9, null), (10, 0.0004), (11, 999.999), (12, -0.001)
select to_char(n, '999'), to_char(n, '0999'), to_char(n, '9099.9'), to_char(n, '999.99'), to_char(n, '990.00'), to_char(n, '.999'), to_char(n, '9,999,999.99'), to_char(n, '9G999D99'), to_char(n, '999.'), to_char(n, '') from amounts order by id
select to_char(n, 'FM999'), to_char(n, 'FM0999'), to_char(n, 'FM999.99'), to_char(n, 'FM990.00'), to_char(n, 'FM999.09'), to_char(n, 'FM9,999,990.909'), to_char(n, 'fm999.00'), to_char(n, '999.9FM') from amounts order by id
select to_char(n, 'S999'), to_char(n, '999S'), to_char(n, '999.99S'), to_char(n, 'FMS999.99'), to_char(n, 'FM999.99S'), to_char(n, 'S0000'), to_char(n, 'FM999S'), to_char(n, 'S.99') from amounts order by id
select to_char(n, 'MI999'), to_char(n, '999MI'), to_char(n, 'FM999MI'), to_char(n, 'PL999'), to_char(n, 'SG999.9'), to_char(n, '9SG99'), to_char(n, '999PR'), to_char(n, 'FM999.99PR'), to_char(n, '999.99PR') from amounts order by id
select to_char(n, 'L999'), to_char(n, '$9,999.00'), to_char(n, '999.9%'), to_char(n, '"Total: "999" \"x\""'), to_char(n, '9 9 9'), to_char(n, '999th'), to_char(n, 'FM9999TH'), to_char(n, '99V99'), to_char(n, 'B999'), to_char(n, '000-00-0000') from amounts order by id
select to_char(n, 'RN'), to_char(n, 'FMrn'), to_char(n, '9.99EEEE'), to_char(n::float8, '9.99EEEE'), to_char(n::int, '9.9EEEE') from amounts order by id
select to_char(n::int, '9999.99'), to_char(n::bigint, 'FM0000'), to_char(n::float8, '9999999.9999999999'), to_char(n::float4, '9999.9999'), to_char(n::float8, 'FM9990.99'), to_char(n::int, '9999V9') from amounts order by id
select to_char('NaN'::float8, '999'), to_char('Infinity'::float8, '999.9'), to_char('NaN'::float8, '9.9EEEE'), to_char(2.5::float8, '9'), to_char(1 / 3.0, '0.99999999999999999999'), to_char(11, '99th'), to_char(22, '99th')
select to_char(1, '9.9.9') -- fails: 42601
select to_char(1, 'S9S') -- fails: 42601
select to_char(1, '9PR9') -- fails: 42601
select to_char(1, '9.9V9') -- fails: 42601
select to_char(1, 'FM9EEEE') -- fails: 42601
select to_number('12,454.8-', '99G999D9S'), to_number('$1,234.56', 'L9,999.99'), to_number('-12.345', '99.99'), to_number('<12>', '99PR'), to_number('12-', '99MI'), to_number(' 42', '999'), to_number('1234', '99'), to_number('42nd', '99th'), to_number('1', ''), to_number('1234', '99V99'), to_number('.5', '9.99'), to_number('1,234', 'FM9,999'), to_number('a1b2', '9999')
select to_number(to_char(n, 'S9999999.999'), 'S9999999.999'), to_number(n::text, '99999999D99') + 1 from amounts order by id
select to_number('abc', '999') -- fails: 22P02
select to_number('1234', '99.9') -- fails: 22003
select to_number('XI', 'RN') -- fails: 0A000
drop table amounts
