package io.lakegate.gateway;

import io.lakegate.gateway.tenant.Tenant;
import io.lakegate.gateway.upkeep.CheckpointSchedule;
import io.lakegate.gateway.upkeep.LastCheckpoint;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** What SHOW TENANTS says of a tenant, as metrics that an alert can be written on. */
record TenantGauges(Tenant tenant, MeterRegistry registry) {
    void register(Predicate<String> isPaused) {
        flag("lakegate.tenant.paused", "1 while the tenant is paused", () -> isPaused.test(tenant.name()));
        flag(
                "lakegate.tenant.failed",
                "1 if the last attempt to open the lake failed",
                () -> tenant.migration().error() != null);
        flag(
                "lakegate.migration.needed",
                "1 if the lake was older than the version served when it was last read",
                () -> tenant.migration().needed());
        gauge(
                "lakegate.checkpoint.age.seconds",
                "The time since the last CHECKPOINT that succeeded, or NaN if none is known",
                this::checkpointAge);
        gauge(
                "lakegate.checkpoint.interval.seconds",
                "The time between scheduled CHECKPOINTs, or 0 if they are off",
                () -> tenant.config().lake().checkpointInterval().toMillis() / 1e3);
    }

    private double checkpointAge() {
        return tenant.hook(CheckpointSchedule.class)
                .flatMap(CheckpointSchedule::last)
                .map(LastCheckpoint::succeeded)
                .map(then -> Duration.between(then, Instant.now()).toMillis() / 1e3)
                .orElse(Double.NaN);
    }

    private void flag(String name, String description, BooleanSupplier isSet) {
        gauge(name, description, () -> isSet.getAsBoolean() ? 1 : 0);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value)
                .description(description)
                .tag("tenant", tenant.name())
                .register(registry);
    }
}
