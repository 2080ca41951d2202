# shellcheck shell=bash
# Installs the programs that bin/test and bin/bench need, where apt can.

# Installs those of the given Debian packages whose programs are missing.
require_packages() {
    local package missing=() sudo=()
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    command -v apt-get >/dev/null || fail "install these first (Debian's names): ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    echo "lakegate: installing ${missing[*]}" >&2
    ${sudo[@]+"${sudo[@]}"} apt-get update -qq >&2
    ${sudo[@]+"${sudo[@]}"} env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

is_installed() {
    case $1 in
        postgresql) compgen -G '/usr/lib/postgresql/*/bin/initdb' || command -v initdb ;;
        postgresql-client) psql --version ;;
        python3-venv) python3 -c 'import ensurepip' ;;
        python3-pip) python3 -m pip --version ;;
        maven) command -v mvn ;;
        procps) command -v ps ;;
        pgbouncer | haproxy) command -v "$1" || [[ -x /usr/sbin/$1 ]] ;;
        tinyproxy-bin) command -v tinyproxy ;;
        odbc-postgresql | libodbc2) dpkg -s "$1" ;;
        systemd) command -v systemd-analyze ;;
        nodejs) command -v node ;;
        chromium-driver) command -v chromedriver ;;
        fonts-dejavu-core) [[ -n $(fc-list) ]] ;;
        *) command -v "$1" ;;
    esac >/dev/null 2>&1
}
