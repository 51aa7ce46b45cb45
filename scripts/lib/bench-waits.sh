# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that shows how long other work keeps a tap waiting. It uses that script's variables and
# functions.

# Runs a command while a client taps a hundred times a second. Prints the command's seconds, and the longest that a tap took.
longest_wait() {
    local client milliseconds
    sed -n "$((tapped + 1)),$((tapped + 20000)){s|.*/ln|url=$address/ln|p}" "$work/steady" >"$work/requests"
    tapped=$((tapped + 20000))
    curl --silent --rate 100/s --config "$work/requests" --write-out '%{stderr}%{http_code} %{time_total}\n' \
        2>"$work/waits" >/dev/null &
    client=$!
    sleep 0.5
    milliseconds=$(milliseconds "$@")
    sleep 0.5
    kill "$client"
    wait "$client" || true
    awk -v ms="$milliseconds" 'NF == 2 && $1 != 200 { exit 1 } $2 > most { most = $2 } END { print ms / 1000, most }' "$work/waits"
}

post() {
    curl --silent --show-error --fail --header "Authorization: Bearer $k1" --data-binary "@$1" "$address/v1/verify"
}

# Prints as many of the URLs on stdin as fit the largest body.
largest_body() {
    awk 'BEGIN { printf "{\"urls\":[" } (size += length + 3) < 1048576 - 12 { printf "%s\"%s\"", (NR > 1 ? "," : ""), $0 }
        END { printf "]}" }'
}

bench_waits() {
    local name store tapped=0 work_done
    "$ntag424" init --dir "$work/gateway" --master-key "$issuer" --template "$template" --enroll >/dev/null 2>&1
    "$work/make_taps" bolt "$issuer" 1 100 200000 >"$work/steady"
    "$work/make_taps" bolt "$issuer" 1 1000100 1000100 | tail -n 1000000 >"$work/million"
    fleet 100000 >"$work/fleet"
    # Cards without an id, on each of whose keys every forged URL is tried.
    fleet 4096 | sed -E 's|^0405|0406|; s|scan/fleet[0-9]+|ln|; s|,AA|,BB|g' >"$work/tried"
    "$work/make_taps" fixed "$k2" "$k1" 20000 20000 | largest_body >"$work/forged"
    awk 'BEGIN { for (n = 0; n < 400000; n++) print "" }' | largest_body >"$work/blank"
    printf '%-50s %10s %17s\n' 'Beside a hundred taps a second' 'takes (s)' 'longest wait (s)'
    for name in SQLite PostgreSQL; do
        store=(--dir "$work/gateway" --db "$postgres")
        [[ $name != SQLite ]] || store[3]=$work/registry
        empty_registries
        start_server "$ntag424" serve --listen 127.0.0.1:0 --token "$k1" "${store[@]}"
        longest_wait "$ntag424" cards import "$work/fleet" "${store[@]}" >"$work/runs"
        longest_wait "$ntag424" verify --input "$work/million" "${store[@]}" >>"$work/runs"
        "$ntag424" cards import "$work/tried" "${store[@]}" >/dev/null 2>&1
        for work_done in forged blank; do longest_wait post "$work/$work_done" >>"$work/runs"; done
        stop_server
        printf '%s\n' 'import of 100,000 cards' 'verify over 1M cards' 'POST of forged URLs, 4,096 trials' 'POST of empty URLs' |
            paste - "$work/runs" |
            awk -F '[\t]' -v name=$name '{ split($2, n, " "); printf "%-50s %10.2f %17.2f\n", name ", " $1, n[1], n[2] }'
    done
}
