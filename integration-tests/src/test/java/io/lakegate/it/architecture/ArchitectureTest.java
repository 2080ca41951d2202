package io.lakegate.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import io.lakegate.it.harness.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final String WORKER = "io.lakegate.worker.";
    private static final Pattern WORKER_CLASS = Pattern.compile("io\\.lakegate\\.worker\\.([a-z.]+)\\.[A-Z]\\w*");

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.lakegate");

    /** The worker's packages. Each uses only those in the rows below its own. */
    private static final List<List<String>> LAYERS =
            """
            control
            job
            demo
            session
            routine procedure copy
            statement
            transaction
            access cache explain result tablecache
            upkeep
            commit
            catalog.system
            catalog
            functions sequence
            errors
            load rows
            staging
            history
            lock
            lake sandbox
            remedy
            engine
            settings
            sql.translate
            sql.ddl
            sql.dml
            sql.deparse
            sql.query
            sql.builtin
            sql.remedy
            sql.change
            sql.rules
            sql.gate
            sql.analysis
            sql.command
            sql.schema sql.plpgsql
            sql.syntax
            sql.declared
            sql.types
            sql.fragment
            sql.lex reference
            """.lines().map(row -> List.of(row.split(" "))).toList();

    @Test
    void gatewayAndWorkerShareOnlyProtocolAndConfig() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("protocol")
                .definedBy("io.lakegate.protocol..")
                .layer("config")
                .definedBy("io.lakegate.config..")
                .layer("gateway")
                .definedBy("io.lakegate.gateway..")
                .layer("worker")
                .definedBy("io.lakegate.worker..")
                .whereLayer("protocol")
                .mayNotAccessAnyLayer()
                .whereLayer("config")
                .mayNotAccessAnyLayer()
                .whereLayer("gateway")
                .mayOnlyAccessLayers("protocol", "config")
                .whereLayer("worker")
                .mayOnlyAccessLayers("protocol", "config")
                .check(PRODUCT);
    }

    @Test
    void onlyTheEngineTouchesDuckDb() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.lakegate.worker.engine..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("org.duckdb..")
                .check(PRODUCT);
    }

    @Test
    void onlyTheEngineAndTheSandboxTouchNativeMemory() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.lakegate.worker.engine..", "io.lakegate.config.sandbox..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("java.lang.foreign..")
                .check(PRODUCT);
    }

    @Test
    void gatewayShipsWithoutDuckDb() throws IOException {
        try (Stream<Path> jars = Files.list(Product.CHECKOUT.resolve("gateway/target/lib"))) {
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .isNotEmpty()
                    .noneMatch(name -> name.contains("duckdb"));
        }
    }

    /** Classes show the uses that have no import, and sources those of constants, which javac copies. */
    @Test
    void workerPackagesUseOnlyTheLayersBelowThem() throws IOException {
        Set<String> upward = new TreeSet<>();
        for (JavaClass user : PRODUCT) {
            if (user.getPackageName().startsWith(WORKER)) {
                String own = layerOf(user.getPackageName().substring(WORKER.length()));
                String uses = user.getDirectDependenciesFromSelf() + (user.isTopLevelClass() ? sourceOf(user) : "");
                WORKER_CLASS
                        .matcher(uses)
                        .results()
                        .filter(used -> !layerOf(used.group(1)).equals(own))
                        .filter(used -> rowOf(layerOf(used.group(1))) <= rowOf(own))
                        .forEach(used -> upward.add(user.getName() + " uses " + used.group()));
            }
        }
        assertThat(upward).isEmpty();
    }

    private static String sourceOf(JavaClass type) throws IOException {
        return Files.readString(Product.CHECKOUT.resolve(
                "worker/src/main/java/" + type.getName().replace('.', '/') + ".java"));
    }

    /** The built-in functions are one layer, in a package for each kind of value. */
    private static String layerOf(String workerPackage) {
        return workerPackage.startsWith("sql.builtin.") ? "sql.builtin" : workerPackage;
    }

    private static int rowOf(String layer) {
        return IntStream.range(0, LAYERS.size())
                .filter(row -> LAYERS.get(row).contains(layer))
                .findFirst()
                .orElseThrow(() -> new AssertionError("the package " + layer + " is in no layer"));
    }

    @Test
    void architecturePageListsTheLayersInTheirOrder() throws IOException {
        String page = Files.readString(Product.CHECKOUT.resolve("docs/architecture.md"));
        List<String> listed = page.substring(page.indexOf("| Package of the worker |"))
                .lines()
                .takeWhile(line -> line.startsWith("|"))
                .flatMap(line -> Pattern.compile("`([a-z.]+)`")
                        .matcher(line.split("\\|")[1])
                        .results())
                .map(name -> name.group(1))
                .toList();
        assertThat(listed).isEqualTo(LAYERS.stream().flatMap(List::stream).toList());
    }

    @Test
    void translationReachesTheEngineByNoPath() {
        noClasses()
                .that()
                .resideInAPackage(WORKER + "sql..")
                .should()
                .transitivelyDependOnClassesThat()
                .resideInAPackage(WORKER + "engine..")
                .check(PRODUCT);
    }

    /** Each pattern but the first takes a package together with all those inside it. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "io.lakegate.(**)",
                "io.lakegate.(*).(*)..",
                "io.lakegate.(*).(*).(*)..",
                "io.lakegate.worker.sql.builtin.(*).."
            })
    void packagesFormNoCycle(String packages) {
        slices().matching(packages).should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void packagesAndClassesAreNamedForTheirJob() {
        noClasses()
                .should()
                .resideInAnyPackage("..util..", "..utils..", "..common..", "..misc..", "..impl..")
                .orShould()
                .haveNameMatching(".*(Helper|Manager|Utils?|Impl)")
                .check(PRODUCT);
    }

    @Test
    void loggingGoesThroughOneLibrary() {
        GeneralCodingRules.NO_CLASSES_SHOULD_USE_JAVA_UTIL_LOGGING.check(PRODUCT);
    }

    // From the sources, because javac writes no class file for a package-info that has only a comment.
    @ParameterizedTest
    @ValueSource(strings = {"protocol", "config", "gateway", "worker"})
    void everyPackageSaysWhatItOwns(String module) throws IOException {
        try (Stream<Path> files = Files.walk(Product.CHECKOUT.resolve(module + "/src/main/java"))) {
            assertThat(files.filter(Files::isRegularFile).map(Path::getParent).distinct())
                    .isNotEmpty()
                    .allSatisfy(folder ->
                            assertThat(folder.resolve("package-info.java")).exists());
        }
    }
}
