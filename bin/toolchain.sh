# shellcheck shell=bash
# What bin/lakegate, bin/test and bin/bench share: finding Java and Maven, and taking turns to build.
# The caller sets $root to the top of the checkout or installation.

fail() {
    echo "lakegate: $*" >&2
    exit 1
}

# Succeeds if folder $1 holds Java 25 or later with the program $2. Reading "release" saves starting a JVM.
is_java_25() {
    local line
    [[ -x $1/bin/$2 && -r $1/release ]] || return 1
    while IFS= read -r line; do
        if [[ $line =~ ^JAVA_VERSION=\"([0-9]+) ]]; then
            ((BASH_REMATCH[1] >= 25))
            return
        fi
    done <"$1/release"
    return 1
}

# Exports JAVA_HOME. $1 is the program needed: java to run, javac to build.
find_java() {
    local home on_path=
    if on_path=$(command -v "$1"); then
        on_path=$(readlink -f "$on_path")
    fi
    for home in "${JAVA_HOME:-}" "${on_path%/bin/*}" /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* \
        {,"${HOME:-}"}/Library/Java/JavaVirtualMachines/*/Contents/Home \
        {/opt/homebrew,/usr/local}/opt/openjdk*/libexec/openjdk.jdk/Contents/Home; do
        if is_java_25 "$home" "$1"; then
            export JAVA_HOME=$home
            return
        fi
    done
    fail "no JDK 25 found: install one (https://adoptium.net/temurin/releases/?version=25) or point JAVA_HOME at it"
}

# Runs Maven at the top of the checkout. Standard input is left for the command that the user asked for.
maven() {
    command -v mvn >/dev/null || fail "building needs Maven: install it (apt install maven, or brew install maven)"
    find_java javac
    # Without noreset, Debian's Maven prints colour codes even in batch mode.
    (cd "${root:?}" && MAVEN_OPTS="-Djansi.noreset=true ${MAVEN_OPTS:-}" mvn --batch-mode -ntp "$@" </dev/null)
}

# Runs "$@" while no other of these scripts builds in this checkout. The lock is a link to its holder's process id,
# because flock(1) is missing on macOS.
with_build_lock() (
    local lock=${root:?}/target/build.lock holder told=
    { mkdir -p "$root/target" && [[ -w $root/target ]]; } || fail "cannot build: $root/target is not writable"
    until ln -s $$ "$lock" 2>/dev/null; do
        holder=$(readlink "$lock") || continue
        if ! kill -0 "$holder" 2>/dev/null && [[ ! -d /proc/$holder ]]; then
            rm -f "$lock"
            continue
        fi
        [[ $told ]] || echo "lakegate: waiting for the build in process $holder" >&2
        told=yes
        sleep 0.2
    done
    trap 'rm -f "$root/target/build.lock"' EXIT
    "$@"
)

# Prints a checksum of the names and contents of the files under the given paths of the checkout.
fingerprint() {
    (cd "${root:?}" && find "$@" -type f -exec cksum {} + | LC_ALL=C sort | cksum | tr ' ' -)
}

# Maven leaves behind the output of deleted sources and the jars of dropped dependencies.
remove_build_output() {
    rm -rf "${root:?}"/*/target/{classes,test-classes,lib,maven-status,*.jar}
}
