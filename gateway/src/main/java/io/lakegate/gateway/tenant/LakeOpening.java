package io.lakegate.gateway.tenant;

import io.lakegate.config.TenantConfig;
import io.lakegate.gateway.migration.Migration;
import io.lakegate.gateway.migration.MigrationCheck;
import io.lakegate.gateway.migration.ServingLock;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/**
 * What all attempts to open one tenant's lake have in common.
 *
 * @param turn held by whoever starts a worker, migrates, or reads a catalog file that no worker has open
 */
record LakeOpening(
        TenantConfig tenant,
        DataFolder dataFolder,
        MigrationCheck check,
        Migration migration,
        ServingLock serving,
        Lock turn) {
    LakeOpening(TenantConfig tenant, DataFolder dataFolder, MigrationCheck check) {
        this(
                tenant,
                dataFolder,
                check,
                new Migration(tenant, dataFolder.path()),
                new ServingLock(tenant),
                new ReentrantLock(true));
    }
}
