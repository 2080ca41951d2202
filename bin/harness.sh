# shellcheck shell=bash
# Builds the test harness and runs one of its programs, for bin/bench and bin/soak.

target=${root:?}/integration-tests/target

build() {
    local sources
    sources=$(cd "$root" && fingerprint pom.xml ./*/pom.xml ./*/src)
    # The jars count too, because a build of other sources may have replaced them since.
    [[ -f $target/bench.stamp && $(<"$target/bench.stamp") == "$sources $(outputs 2>/dev/null)" ]] && return
    echo "lakegate: building" >&2
    remove_build_output
    maven --quiet package dependency:build-classpath -DskipTests -Dexec.skip -Dmdep.outputFile=target/classpath.txt >&2
    echo "$sources $(outputs)" >"$target/bench.stamp"
}

outputs() {
    fingerprint {gateway/target/lakegate-gateway,worker/target/lakegate-worker}.jar integration-tests/target/test-classes
}

# Takes the class, and then its arguments.
run_harness() {
    require_packages maven postgresql python3-pip procps
    with_build_lock build
    find_java java
    exec "$JAVA_HOME/bin/java" --enable-native-access=ALL-UNNAMED -XX:+UseSerialGC -Dlakegate.checkout="$root" \
        -cp "$target/test-classes:$(<"$target/classpath.txt")" "$@"
}
