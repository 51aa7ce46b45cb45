# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that measures key sets against its SQLite row. It uses that script's variables and functions.

# Makes the profile $1 with a key set for each further argument, which is its template.
make_profile() {
    local store=(--dir "$work/$1" --db "$work/registry") number=1 own
    empty_registries
    "$ntag424" init --master-key "$issuer" --template "$2" --enroll "${store[@]}" >/dev/null 2>&1
    for own in "${@:3}"; do
        number=$((number + 1))
        "$ntag424" keysets add "set$number" --master-key "${issuer%1}$number" --template "$own" "${store[@]}" >/dev/null 2>&1
    done
}

# Enrolls the cards of a profile's input with their first taps, and writes a verifier's directory for it.
make_verifier() {
    local store=(--dir "$work/$1" --db "$work/registry")
    head -n 10000 "$work/$1.taps" | "$ntag424" verify --input - "${store[@]}" >/dev/null 2>&1
    "$ntag424" keysets verifier "$work/verifier" "${store[@]}" >/dev/null 2>&1
}

compare_keysets() {
    local name=$1 profile=$2 directory=${3:-$2} theirs ours
    tail -n 1000000 "$work/$profile.taps" >"$work/input"
    : >"$work/runs"
    for ((run = 0; run < runs; run++)); do
        empty_registries
        theirs=$(measure "$ntag424" verify --json --template "$template" --master-key "$issuer" --db "$work/registry" --input "$work/bolt")
        empty_registries
        [[ $directory != verifier ]] || make_verifier "$profile"
        ours=$(measure "$ntag424" verify --json --dir "$work/$directory" --db "$work/registry" --input "$work/input")
        echo "$theirs $ours" >>"$work/runs"
    done
    report "$name"
}

bench_keysets() {
    "$work/make_taps" bolt "$issuer" 1 10000 1000000 >"$work/bolt"
    "$work/make_taps" bolt "$issuer" 1 10000 1010000 >"$work/one.taps"
    "$work/make_taps" bolt "$issuer" 4 10000 1010000 >"$work/shared.taps"
    awk '{ sub("/ln", "/ln" (NR - 1) % 4); print }' "$work/shared.taps" >"$work/apart.taps"
    make_profile one "$template"
    make_profile shared "$template" "$template" "$template" "$template"
    make_profile apart "${template/\/ln\?//ln0?}" "${template/\/ln\?//ln1?}" "${template/\/ln\?//ln2?}" "${template/\/ln\?//ln3?}"
    heading 'One set'
    compare_keysets 'Four key sets, a URL for each' apart
    compare_keysets 'Four key sets, one URL' shared
    compare_keysets "A verifier's directory" one verifier
    compare_keysets "A verifier's, four sets, one URL" shared verifier
}
