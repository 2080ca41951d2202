package io.lakegate.worker.sql.ddl;

import io.lakegate.worker.sql.syntax.AccessStatement;

/** Hands each statement about roles, privileges, owners and policies to the class that carries it out. */
final class AccessDefinitions {
    private AccessDefinitions() {}

    static void translate(DdlContext ddl, AccessStatement statement) {
        AccessContext access = new AccessContext(ddl);
        RoleDefinitions roles = new RoleDefinitions(access);
        PolicyDefinitions policies = new PolicyDefinitions(access);
        Owners owners = new Owners(access);
        switch (statement) {
            case AccessStatement.OfPrivileges grant -> new Grants(access, grant.change()).on(grant.objects());
            case AccessStatement.OfDefaults defaults -> new Grants(access, defaults.change()).byDefault(defaults);
            case AccessStatement.OfMembers members -> roles.members(members);
            case AccessStatement.CreateRole create -> roles.create(create);
            case AccessStatement.AlterRole alter -> roles.alter(alter);
            case AccessStatement.RenameRole rename -> roles.rename(rename);
            case AccessStatement.SetForRole set -> roles.set(set);
            case AccessStatement.DropRoles drop -> roles.drop(drop);
            case AccessStatement.SetOwner set ->
                owners.set(access.find(set.object()).getFirst(), set.owner());
            case AccessStatement.Reassign reassign -> owners.reassign(reassign);
            case AccessStatement.DropOwned drop -> owners.drop(drop);
            case AccessStatement.CreatePolicy create -> policies.create(create);
            case AccessStatement.AlterPolicy alter -> policies.alter(alter);
            case AccessStatement.DropPolicy drop -> policies.drop(drop);
        }
    }
}
