# shellcheck shell=bash
# Assertions for the check scripts.

fail() {
    echo "error: $*" >&2
    exit 1
}

# Takes what is checked, the text wanted, and the text that came.
expect() {
    [[ $3 == "$2" ]] || fail "$1: expected \"$2\", but got \"$3\""
}

# Takes a program and a pattern. It must link libcrypto, which shows that ldd could read it, and nothing that matches.
expect_no_library() {
    local libraries
    libraries=$(ldd "$1")
    [[ $libraries == *libcrypto* ]] || fail "$1 does not link libcrypto"
    if grep -E "$2" <<<"$libraries" >&2; then fail "$1 links the libraries above"; fi
}

is_listening() { [[ -n $(ss -Hltn "sport = :$1") ]]; }

# Waits for a server that logs to a file NAME.log in the current directory.
await_port() {
    for _ in {1..300}; do
        ! is_listening "$1" || return 0
        sleep 0.1
    done
    fail "nothing listens on port $1: $(cat ./*.log)"
}
