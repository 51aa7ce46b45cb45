# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that shows how cards with stored keys scale. It uses that script's variables and functions.

samples=41
header=uid,url,k0,k1,k2,k3,k4,counter

# Prints a list of cards that never tap, each with keys of its own. All but 30 have an id in their URL.
fleet() {
    awk -v count="$1" -v header=$header 'BEGIN {
        print header
        for (card = 0; card < count; card++) {
            printf "0405%010X,lnurlw://card.example.com/%s?p={picc}&c={mac}", card, card < 30 ? "ln" : "scan/fleet" card
            for (slot = 0; slot < 5; slot++) printf ",AA%02X%028X", slot, card
            print ",0"
        }
    }'
}

# Prints a list of the cards that make these lines of $work/taps.
tapping_cards() {
    echo $header
    awk -v first="$1" -v last="$2" -v keys="$issuer,$k1,$k2,$issuer,$issuer" 'NR >= first && NR <= last {
        print $1 ",lnurlw://card.example.com/scan/card" NR "?p={picc}&c={mac}," keys ",0"
    }' "$work/uids"
}

tap() { sed -n "$1{s|.*/ln|/scan/card$1|p;q}" "$work/taps"; }

# Prints the time that a command takes, in milliseconds. A command that fails ends the benchmark.
milliseconds() {
    local start=$EPOCHREALTIME
    "$@" >/dev/null 2>"$work/errors" || { cat "$work/errors" >&2; exit 1; }
    awk -v start="$start" -v end="$EPOCHREALTIME" 'BEGIN { print (end - start) * 1000 }'
}

import_and_tap() {
    "$ntag424" cards import "$work/added" "${store[@]}" && curl --silent --show-error --fail "$address$1"
}

# Prints the cost of importing the fleet, of one `verify`, of adding a card under `serve`, and of a foreign URL.
measure_stored() {
    local size=$1 store=(--dir "$work/profile" --db "$2") line url
    empty_registries
    fleet "$size" >"$work/fleet"
    milliseconds "$ntag424" cards import "$work/fleet" "${store[@]}"
    tapping_cards 1 $samples >"$work/added"
    "$ntag424" cards import "$work/added" "${store[@]}" >/dev/null
    for ((line = 1; line <= samples; line++)); do
        url=$(tap $line)
        milliseconds "$ntag424" verify "$url" "${store[@]}"
    done | median

    start_server "$ntag424" serve --listen 127.0.0.1:0 "${store[@]}"
    for ((line = samples + 1; line <= 2 * samples; line++)); do
        tapping_cards $line $line >"$work/added"
        url=$(tap $line)
        milliseconds import_and_tap "$url"
    done | median
    sed "s|.*/ln|url=$address/scan/nobody|" "$work/foreign" |
        curl --silent --config - --write-out '%{stderr}%{http_code} %{time_total}\n' 2>&1 >/dev/null |
        awk '$1 != 403 { exit 1 } { print $2 * 1000 }' | median
    stop_server
}

bench_stored() {
    local name database
    "$ntag424" init --dir "$work/profile" --master-key "$issuer" --template "$template" >/dev/null 2>&1
    "$work/make_taps" fixed "$k1" "$k2" $((2 * samples)) $((2 * samples)) >"$work/taps"
    "$work/make_taps" fixed "$k2" "$k1" 1001 1001 >"$work/foreign"
    "$ntag424" verify --no-replay-check --json --meta-key "$k1" --file-key "$k2" --input "$work/taps" 2>/dev/null | jq -r .uid >"$work/uids"
    printf '%-46s %10s %10s %7s\n' 'Cards with stored keys (ms)' 10,000 100,000 growth
    for name in SQLite PostgreSQL; do
        database=$postgres
        [[ $name != SQLite ]] || database=$work/registry
        measure_stored 10000 "$database" >"$work/few"
        measure_stored 100000 "$database" >"$work/many"
        printf '%s\n' 'import of all' 'one verify' 'adding a card under serve' 'a foreign URL' |
            paste - "$work/few" "$work/many" |
            awk -F '\t' -v name=$name '{ printf "%-46s %10.2f %10.2f %7.2f\n", name ", " $1, $2, $3, $3 / $2 }'
    done
}
