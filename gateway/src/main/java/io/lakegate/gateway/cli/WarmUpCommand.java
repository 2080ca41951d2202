package io.lakegate.gateway.cli;

import io.lakegate.gateway.pool.Extensions;
import io.lakegate.gateway.startup.ClassArchive;
import io.lakegate.gateway.startup.WarmUp;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(
        name = "warm-up",
        description = "Makes later starts quicker: runs a scratch lake, and archives the Java classes that it loads"
                + " beside the jars. Run it again after upgrading Lakegate or Java.")
final class WarmUpCommand implements Callable<Integer> {
    @Override
    public Integer call() throws Exception {
        // Fetched first, so that a slow download cannot time out the scratch lake's client.
        Extensions.installAll();
        WarmUp.run();
        System.out.printf("Wrote %s and %s%n", ClassArchive.GATEWAY.file(), ClassArchive.WORKER.file());
        return 0;
    }
}
