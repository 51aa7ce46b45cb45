# shellcheck shell=bash
# Looks into built modules. The functions take a checkout, and the directory that SwiftPM built it in.

# Sets `module_flags`, with which the compiler's tools can import the modules.
find_modules() {
    local checkout=$1 built=$2 map flag
    module_flags=(-I "$built/Modules")
    # SwiftPM writes the map of a C target that has sources.
    for map in "$checkout"/Sources/*/module.modulemap "$built"/C*.build/module.modulemap; do
        [[ ! -e $map ]] || module_flags+=(-Xcc "-fmodule-map-file=$map")
    done
    for flag in $(pkg-config --cflags-only-I libcrypto libpq sqlite3); do module_flags+=(-Xcc "$flag"); done
}

# Prints the modules that the package offers as libraries.
library_products() {
    swift package --package-path "$1" dump-package | jq -r '.products[] | select(.type.library) | .targets[]'
}

# Keeps those of the modules on stdin that were built as Swift. The command's build leaves out what it does not import.
only_built() {
    local module
    while read -r module; do [[ ! -e $1/Modules/$module.swiftmodule ]] || echo "$module"; done
}

# Writes the public symbols of each library module, as JSON, into the directory given third.
extract_symbols() {
    local checkout=$1 built=$2 output=$3 triple
    find_modules "$checkout" "$built"
    triple=$(swiftc -print-target-info | jq -r .target.triple)
    swift package --package-path "$checkout" dump-package | jq -r '.targets[] | select(.type == "regular") | .name' |
        only_built "$built" |
        xargs -P "$(nproc)" -I {} "$(swift_tool swift-symbolgraph-extract)" -module-name {} -target "$triple" \
            "${module_flags[@]}" -minimum-access-level public -skip-synthesized-members -skip-inherited-docs \
            -output-dir "$output"
}

# Only some of the toolchain's programs need be on the PATH.
swift_tool() {
    echo "$(swiftc -print-target-info | jq -r .paths.runtimeResourcePath)/../../bin/$1"
}
