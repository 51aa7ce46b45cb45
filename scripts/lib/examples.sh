# shellcheck shell=bash
# Compiles and runs the examples of Markdown pages against today's build. The caller sets `root` to the checkout.
# docs/development.md has the rules for writing an example.
# shellcheck source=scripts/lib/release.sh
source "${root:?}/scripts/lib/release.sh"
# shellcheck source=scripts/lib/modules.sh
source "$root/scripts/lib/modules.sh"
# shellcheck source=scripts/lib/markdown.sh
source "$root/scripts/lib/markdown.sh"
shopt -s nullglob

failures=0 compiled=0 ran=0 unrun=0

# Takes the script's arguments. Builds the command, starts the script again beside PostgreSQL, and makes `work`.
prepare_examples() {
    need_build_tools
    need_packages jq postgresql
    build_release
    [[ -n ${NTAG424_TEST_POSTGRES:-} ]] || exec "$root/scripts/with-postgres" "$0" "$@"
    # Fetches the reader's driver now, since the examples get no network.
    "$root/scripts/with-virtual-reader" true
    mapfile -t products < <(library_products "$root" | only_built "$root/.build/release")
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
}

# Prints every page of a tree.
all_pages() { (cd "$1" && printf '%s\n' README.md Fixtures/README.md docs/*.md docs/*/*.md); }

complain() {
    echo "$1: error: $2" >&2
    failures=$((failures + 1))
}

line_of() {
    local name=${1##*/}
    echo $((10#${name%%.*}))
}

# Prints a block as a method in a file of its own. A block that names its imports gets no others.
wrap_swift() {
    local page=$1 block=$2
    grep '^import ' "$block" || printf 'import %s\n' "${products[@]}"
    echo "extension Example { func example$compiled() async throws {"
    echo "#sourceLocation(file: \"$page\", line: $(line_of "$block"))"
    sed 's/^import .*//' "$block"
    printf '#sourceLocation()\n} }\n'
}

# With --help the command checks its subcommands and options, and does nothing.
parse_commands() {
    local page=$1 block=$2 words
    while read -ra words; do
        "$binary" --help "${words[@]}" >/dev/null </dev/null ||
            complain "$page:$(line_of "$block")" "ntag424 does not take: ${words[*]}"
    done < <(sed -E ':join; /\\$/ { N; s/\\\n//; b join }; s/(^| )#.*//' "$block" |
        perl -ne 'while (m{(?:^|[\s(])(?:ntag424|scripts/run) (?=(.*))}g) {
            print $1 =~ s/"[^"]*"|\x27[^\x27]*\x27/X/gr =~ s/[|;&)<>].*//r, "\n" }')
}

# Prints a block as part of its page's script. In a console block, what follows the commands must be their stdout.
shell_step() {
    local page=$1 block=$2
    echo "echo '--- $page:$(line_of "$block")'"
    if [[ $block == *.sh ]]; then
        cat "$block"
    else
        awk -v block="$block" '
            BEGIN { printf "" >(block ".out") }
            sub(/^\$ /, "") || continued { print >(block ".in"); continued = /\\$/; next }
            { print >(block ".out") }' "$block"
        printf 'diff %q <(set +e; trap - ERR; source %q)\n' "$block.out" "$block.in"
    fi
}

run_page() {
    local tree=$1 page=$2 folder=$3 setup database=docs_$$_$SRANDOM
    setup=$tree/Tests/Docs/$(basename "$page" .md).sh
    [[ $page != */README.md ]] || setup=$tree/Tests/Docs/$(dirname "$page").sh
    {
        printf 'source %q\n' "$tree/Tests/Docs/common.sh"
        [[ ! -e $setup ]] || printf 'source %q\n' "$setup"
        cat "$folder/steps"
    } >"$folder/script"
    local server="host=$NTAG424_TEST_POSTGRES&user=ntag424"
    psql --quiet "postgres:///postgres?$server" --command "CREATE DATABASE $database"
    mkdir "$folder/home"
    env -i -C "$folder/home" HOME="$folder/home" PATH="$tree/Tests/Docs/bin:/usr/bin:/bin" LANG=C.UTF-8 \
        CHECKOUT="$tree" DATABASE_URL="postgres:///$database?$server" \
        timeout 120 "$root/scripts/with-virtual-reader" bash "$folder/script" </dev/null >"$folder/log" 2>&1 && return
    tail -n 30 "$folder/log" >&2
    complain "$(sed -n "s|^--- \($page:\)|\1|p" "$folder/log" | tail -n 1 | grep . || echo "$page")" 'this example fails'
}

# Takes a tree, a new folder and pages of the tree. Puts the blocks of each page into FOLDER/PAGE.
extract_examples() {
    local tree=$1 examples=$2 page
    for page in "${@:3}"; do
        mkdir -p "$examples/$page"
        # Its examples need Apple's frameworks, and have a check of their own.
        [[ $page == */ios.md ]] || extract_blocks "$tree/$page" "$examples/$page"
    done
}

# Takes what `extract_examples` took, and adds to `failures`. The tree gives Tests/Docs, and is the examples' $CHECKOUT.
check_examples() {
    local tree=$1 examples=$2 page folder block sources=()
    for page in "${@:3}"; do
        folder=$examples/$page
        for block in "$folder"/*; do
            case $block in
            *.swift)
                compiled=$((compiled + 1))
                sources+=("$examples/Example$compiled.swift")
                wrap_swift "$page" "$block" >"${sources[-1]}"
                ;;
            *.sh | *.console)
                shell_step "$page" "$block" >>"$folder/steps"
                ran=$((ran + 1))
                ;;
            *.sh.unrun | *.console.unrun) parse_commands "$page" "$block" ;;&
            *.unrun) unrun=$((unrun + 1)) ;;
            esac
        done
        [[ ! -e $folder/steps ]] || run_page "$tree" "$page" "$folder"
    done
    ((${#sources[@]})) || return 0
    find_modules "$root" "$root/.build/release"
    # A type check alone would miss the use of a consumed session.
    swiftc -swift-version 6 -module-name Examples -parse-as-library -whole-module-optimization -emit-object \
        -suppress-warnings -o "$examples/examples.o" "${module_flags[@]}" "$tree/Tests/Docs/Example.swift" "${sources[@]}" ||
        complain swiftc 'an example does not compile'
}

example_counts() { echo "$compiled Swift examples, $ran shell examples, $unrun marked as not run"; }
