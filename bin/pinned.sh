# shellcheck shell=bash
# What bin/ruff, bin/hadolint and bin/helm share: one version of a program, installed into the user's cache on first use.

# pinned PROGRAM VERSION INSTALLER... sets $program to its path. The installer gets a new folder, and fills its bin/.
pinned() {
    local name=$1 home=${XDG_CACHE_HOME:-$HOME/.cache}/lakegate/test/$1-$2
    shift 2
    program=$home/$name
    [[ ! -x $program ]] || return 0
    mkdir -p "$home"
    download=$(mktemp -d "$home/download.XXXXXX")
    trap 'rm -rf "$download"' EXIT
    "$@" "$download/new" >&2
    mv "$download/new/bin/$name" "$program"
}

from_pip() {
    python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --target "$2" "$1"
}

# Succeeds, and sets $program, if the user has one of their own on the PATH.
installed() {
    program=$(command -v "$1") && [[ ! $program -ef $0 ]]
}
