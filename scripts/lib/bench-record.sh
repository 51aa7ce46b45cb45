# shellcheck shell=bash disable=SC2154
# The part of scripts/bench that shows how work on the whole record scales. It uses that script's variables and functions.

make_sheet() {
    awk -v count="$1" 'BEGIN { print "uid,label"; for (n = 0; n < count; n++) printf "04%012X,No. %d\n", n, n }' >"$work/sheet"
}

# Prints wall time, CPU time and peak KiB of each job on a registry of this many labelled cards.
measure_record() {
    local size=$1 store=(--dir "$work/issuer" --db "$2")
    rm -f "$work/backup"
    empty_registries
    make_sheet "$size"
    measure "$ntag424" cards import "$work/sheet" --keyset default "${store[@]}"
    awk -F , -v step=$((size / 100000)) 'NR > 1 && NR % step == 0 { print $2 }' "$work/sheet" >"$work/lost"
    measure "$ntag424" cards revoke --input "$work/lost" "${store[@]}"
    measure "$ntag424" cards export "$work/cards.json" "${store[@]}"
    measure "$ntag424" backup create "$work/backup" "${store[@]}"
    remove_registries
    measure "$ntag424" backup restore "$work/backup" "${store[@]}"
    empty_registries
    measure "$ntag424" cards import "$work/cards.json" "${store[@]}"
}

bench_record() {
    local name database
    [[ -e $work/issuer ]] || "$ntag424" init --dir "$work/issuer" --master-key "$issuer" --template "$template" >/dev/null 2>&1
    printf '%-40s %16s %16s %7s\n' 'The record of cards (s, MiB)' 100,000 1,000,000 growth
    for name in SQLite PostgreSQL; do
        database=$postgres
        [[ $name != SQLite ]] || database=$work/registry
        measure_record 100000 "$database" >"$work/few"
        measure_record 1000000 "$database" >"$work/many"
        printf '%s\n' 'import of a sheet' 'revoking 100,000' 'JSON export' 'backup create' 'backup restore' 'JSON import' |
            paste - <(tr ' ' '\t' <"$work/few") <(tr ' ' '\t' <"$work/many") |
            awk -F '\t' -v name=$name '{
                printf "%-40s %10.1f %5.0f %10.1f %5.0f %7.1f\n", name ", " $1, $2, $4 / 1024, $5, $7 / 1024, $5 / $2 }'
    done
}

# The baseline is SQLite's own shell, which puts the same sheet into one table with two indexes.
bench_imports() {
    local store=(--dir "$work/issuer" --db "$work/registry") shell sheet
    [[ -e $work/issuer ]] || "$ntag424" init --dir "$work/issuer" --master-key "$issuer" --template "$template" >/dev/null 2>&1
    make_sheet 100000
    : >"$work/runs"
    : >"$work/exports"
    for ((run = 0; run < runs; run++)); do
        empty_registries
        shell=$(measure sqlite3 "$work/registry-shell" 'CREATE TABLE cards (uid TEXT, label TEXT)' \
            'CREATE UNIQUE INDEX by_uid ON cards (uid)' 'CREATE INDEX by_label ON cards (label)' \
            ".import --csv --skip 1 $work/sheet cards")
        sheet=$(measure "$ntag424" cards import "$work/sheet" --keyset default "${store[@]}")
        "$ntag424" cards export "$work/cards.json" "${store[@]}" >/dev/null
        empty_registries
        echo "$shell $sheet" >>"$work/runs"
        echo "$sheet $(measure "$ntag424" cards import "$work/cards.json" "${store[@]}")" >>"$work/exports"
    done
    heading Baseline
    report 'A sheet of 100,000, beside sqlite3'
    mv "$work/exports" "$work/runs"
    report 'Their export, beside that sheet'
}
