SELECT pg_get_userbyid(member) AS grantee, pg_get_userbyid(roleid) AS role_name,
    CASE WHEN admin_option THEN 'YES' ELSE 'NO' END AS is_grantable
FROM pg_catalog.pg_auth_members
WHERE pg_has_role(member, 'USAGE')
UNION ALL
-- This membership follows from a user's role in the tenant, and is not recorded.
SELECT usename, 'pg_database_owner', 'NO'
FROM pg_catalog.pg_user
WHERE pg_has_role(usesysid, 'USAGE') AND pg_has_role(usesysid, 'pg_database_owner', 'MEMBER')
