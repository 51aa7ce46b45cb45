# shellcheck shell=bash
# A server does not end by itself, so it is stopped once it listens. It must then exit 0.
issue_card

ntag424() {
    if [[ $1 != serve ]]; then
        command ntag424 "$@"
        return
    fi
    : >serve.log
    "$CHECKOUT/Tests/Docs/bin/ntag424" "$@" >serve.log &
    local server=$!
    until grep Listening serve.log || ! kill -0 "$server"; do sleep 0.05; done
    kill "$server" || true
    wait "$server"
}
