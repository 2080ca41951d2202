package io.lakegate.gateway.pool;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.config.TenantConfig;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WorkerBudgetTest {
    private static final long GIGABYTE = 1L << 30;

    private static TenantConfig.Workers workers(Long memoryLimit, Integer threads, int onMachine) {
        return new TenantConfig.Workers(
                0, 1, 1, memoryLimit, threads, null, Duration.ZERO, Duration.ZERO, null, onMachine);
    }

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "16, 1", "16, 4", "64, 9"})
    void allWorkersTogetherLeaveAQuarterOfTheMachine(long gigabytes, int count) {
        WorkerBudget budget = WorkerBudget.of(workers(null, null, count), gigabytes * GIGABYTE, 8);
        assertThat((budget.engine() + budget.heap() + budget.rowBuffers()) * count)
                .isBetween(gigabytes * GIGABYTE * 7 / 10, gigabytes * GIGABYTE * 3 / 4);
    }

    @Test
    void manyTenantsStillGetWorkersThatCanWork() {
        WorkerBudget budget = WorkerBudget.of(workers(null, null, 1000), 16 * GIGABYTE, 64);
        assertThat(budget.engine()).isGreaterThan(GIGABYTE / 2);
        assertThat(budget.threads()).isEqualTo(5);
    }

    @Test
    void configuredLimitsWin() {
        WorkerBudget budget = WorkerBudget.of(workers(100 * GIGABYTE, 3, 4), 16 * GIGABYTE, 8);
        assertThat(budget.engine()).isEqualTo(100 * GIGABYTE);
        assertThat(budget.threads()).isEqualTo(3);
    }
}
