package io.lakegate.gateway.login;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakegate.gateway.login.LoginThrottle.Verdict;
import java.net.InetAddress;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LoginThrottleTest {
    private static final String HERE = "2001:db8::1";

    private final AtomicLong now = new AtomicLong();
    private final LoginThrottle throttle = new LoginThrottle(now::get);

    private Verdict attempt(String address, String user, boolean right) {
        return throttle.judge(
                InetAddress.ofLiteral(address), "", user, () -> Optional.of("v").filter(_ -> right));
    }

    private long judgedOfManyGuesses() {
        return IntStream.range(0, 200)
                .parallel()
                .filter(_ -> attempt(HERE, "ann", false) instanceof Verdict.Wrong)
                .count();
    }

    @Test
    void parallelGuessesAreJudgedOneForEachWait() {
        assertThat(judgedOfManyGuesses()).isEqualTo(LoginThrottle.FREE_FAILURES);
        for (long millis : new long[] {250, 500, 1000, 2000, 4000, 4000}) {
            assertThat(attempt(HERE, "ann", true)).isEqualTo(new Verdict.NotYet(millis * 1_000_000));
            now.addAndGet(millis * 1_000_000);
            assertThat(attempt(HERE, "ann", true)).isInstanceOf(Verdict.Right.class);
            assertThat(judgedOfManyGuesses()).isOne();
        }
    }

    @Test
    void otherUsersAndOtherNetworksAreNotHeldUp() {
        judgedOfManyGuesses();
        assertThat(throttle.judge(InetAddress.ofLiteral(HERE), "sales", "ann", () -> Optional.of("v")))
                .isInstanceOf(Verdict.Right.class);
        assertThat(attempt(HERE, "bob", true)).isInstanceOf(Verdict.Right.class);
        assertThat(attempt("2001:db8:0:1::1", "ann", true)).isInstanceOf(Verdict.Right.class);
        assertThat(attempt("2001:db8::2", "ann", true)).isInstanceOf(Verdict.NotYet.class);
    }

    @Test
    void failuresAreForgotten() {
        judgedOfManyGuesses();
        now.addAndGet(LoginThrottle.MEMORY.toNanos());
        assertThat(judgedOfManyGuesses()).isEqualTo(LoginThrottle.FREE_FAILURES);
    }
}
