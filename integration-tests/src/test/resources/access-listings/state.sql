\du al_*
\drds al_*
\dn+
\dp public.*
\dp mart.*
\dp raw.*
\ddp
\d mart.*
\dD+ mart.*
SELECT relname, relowner::regrole, relrowsecurity, relforcerowsecurity, reloptions FROM pg_class
WHERE relnamespace::regnamespace::text IN ('mart', 'raw', 'public') ORDER BY 1;
SELECT typname, typowner::regrole, typacl FROM pg_type WHERE typnamespace = 'mart'::regnamespace ORDER BY 1;
SELECT * FROM pg_policies ORDER BY 1, 2, 3;
SELECT polname, pg_get_expr(polqual, polrelid, true), pg_get_expr(polwithcheck, polrelid, true) FROM pg_policy ORDER BY 1;
SELECT roleid::regrole::text, member::regrole::text, grantor::regrole, admin_option FROM pg_auth_members
WHERE roleid::regrole::text ~ 'al_' AND member::regrole::text ~ 'al_' ORDER BY 1, 2;
