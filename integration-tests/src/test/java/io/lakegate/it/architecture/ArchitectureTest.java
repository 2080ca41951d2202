package io.lakegate.it.architecture;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.GeneralCodingRules;
import io.lakegate.it.harness.Product;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.lakegate");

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

    @Test
    void sqlTextIsHandledWithoutTheEngine() {
        noClasses()
                .that()
                .resideInAPackage("io.lakegate.worker.sql..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.lakegate.worker.engine..")
                .check(PRODUCT);
    }

    @Test
    void packagesFormNoCycle() {
        slices().matching("io.lakegate.(**)").should().beFreeOfCycles().check(PRODUCT);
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
