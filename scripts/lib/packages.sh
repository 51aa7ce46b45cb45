# shellcheck shell=bash
# Sourced by the other scripts. Everything here prints to stderr, since stdout belongs to the command.

# Installs those of the named Debian packages that are missing.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so nothing is installed. If the build fails, install your system's: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}" >&2
    "${as_root[@]}" apt-get update -qq </dev/null >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Takes a Debian package, the end of the path of one of its files, and where to put that file unless it is there already.
# It is for packages that would listen on the network if they were installed.
need_packaged_file() {
    local package=$1 file=$2 target=$3 unpacked as_root=()
    [[ ! -e $target ]] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "error: this is not Debian; copy $file from your system's $package to $target" >&2
        return 1
    fi
    ((EUID == 0)) || as_root=(sudo)
    echo "Unpacking $package" >&2
    mkdir -p "${target%/*}"
    unpacked=$(mktemp -d "$target.XXXXXX")
    if ! env -C "$unpacked" apt-get download -qq "$package" </dev/null >/dev/null 2>&1; then
        "${as_root[@]}" apt-get update -qq </dev/null >&2
        env -C "$unpacked" apt-get download -qq "$package" </dev/null >&2
    fi
    dpkg-deb --extract "$unpacked"/*.deb "$unpacked"
    mv "$(realpath "$(find "$unpacked" -path "$unpacked/*/$file")")" "$target"
    rm -rf "$unpacked"
}

need_build_tools() {
    if ! command -v swift >/dev/null; then
        echo "error: swift is not on the PATH; install Swift 6.3 from https://www.swift.org/install" >&2
        exit 2
    fi
    need_packages pkg-config libssl-dev libsqlite3-dev libqrencode-dev libpq-dev libmicrohttpd-dev
    # Debian has several builds of libcurl, which exclude each other, and any will do.
    pkg-config --exists libcurl 2>/dev/null || need_packages libcurl4-openssl-dev
}

# Takes a program and its version. Prints its path in an installation from conda-forge, or nothing without micromamba.
conda_program() {
    local prefix=${root:?}/.build/$1-$2
    if [[ ! -x $prefix/bin/$1 ]] && command -v micromamba >/dev/null; then
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1=$2" >&2 || return
    fi
    if [[ -x $prefix/bin/$1 ]]; then echo "$prefix/bin/$1"; else echo "SKIPPING $1 $2: micromamba is not on the PATH" >&2; fi
}

# Puts Python on the PATH with the linters, and the libraries of Fixtures/Generator, Tests/Oracle and Examples/Shop.
need_python() {
    local tools=$PWD/.build/python wanted=(mypy==2.5.0 pycryptodome==4.8.1 pyjwt==2.15.1 ruff==0.17.8)
    if [[ $(cat "$tools/installed" 2>/dev/null) != "${wanted[*]}" ]]; then
        need_packages python3-venv
        python3 -m venv --clear "$tools"
        "$tools/bin/pip" install --quiet "${wanted[@]}" >&2
        echo "${wanted[*]}" >"$tools/installed"
    fi
    # Compiled files beside the sources would make the release build look out of date.
    export PATH=$tools/bin:$PATH PYTHONDONTWRITEBYTECODE=1
}
