# shellcheck shell=bash disable=SC2154,SC2016
# The part of scripts/bench that measures other forms of input, and `simulate`, against verifying plain lines. It uses
# that script's variables and functions.

compare_with_lines() {
    local name=$1 theirs ours
    shift
    : >"$work/runs"
    for ((run = 0; run < runs; run++)); do
        theirs=$(measure "$ntag424" verify --no-replay-check --json --template "$template" --master-key "$issuer" --input "$work/bolt")
        ours=$(measure "$ntag424" "$@" --template "$template" --master-key "$issuer")
        echo "$theirs $ours" >>"$work/runs"
    done
    report "$name"
}

# $2 is an awk program that writes the form. `path` is the URL without its scheme and host.
compare_form() {
    awk '{ path = substr($0, index($0, "/ln?")) }'"$2" "$work/bolt" >"$work/form"
    compare_with_lines "$1" verify --no-replay-check --input "$work/form" "${@:3}"
}

bench_forms() {
    "$work/make_taps" bolt "$issuer" 1 10000 1000000 >"$work/bolt"
    heading Lines
    compare_form 'A JSON array' '{ printf "%s\"%s\"", NR == 1 ? "[" : ",", $0 } END { print "]" }' --json
    compare_form 'An access log' \
        '{ print "203.0.113.9 - - [01/Dec/2026:09:10:00 +0000] \"GET " path " HTTP/1.1\" 200 12 \"-\" \"Mozilla/5.0\"" }' --json
    compare_form 'CSV, with two columns kept' 'NR == 1 { print "id,time,landing" } { print NR ",09:10:00," $0 }' \
        --keep id,time --format csv
    compare_form 'A JSON log' \
        '{ print "{\"time\":\"09:10:00\",\"request\":{\"method\":\"GET\",\"uri\":\"" path "\"},\"status\":200}" }' --json
    compare_with_lines 'simulate' simulate --cards 10000 --count 1000000
}
