# shellcheck shell=bash
# The one release build, which scripts/run, install and package share. The caller sets `root` to the checkout.
# shellcheck source=scripts/lib/packages.sh
source "${root:?}/scripts/lib/packages.sh"

binary=$root/.build/release/ntag424

# With every trait, and the Swift runtime inside.
build_product() {
    swift build --package-path "$root" --configuration release --product "$1" --enable-all-traits --static-swift-stdlib \
        --disable-local-rpath </dev/null >&2
}

# Builds `binary`. If it is up to date, Swift is not needed.
build_release() {
    local begun=$root/.build/release-begun ended=$root/.build/release-ended
    local inputs=("$root/Package.swift" "$root/Sources" "$root/Fixtures" "$root/scripts/lib/release.sh")
    # A binary newer than our last build was made by hand, with other options.
    if [[ -x $binary && -e $begun && ! $binary -nt $ended && -z $(find "${inputs[@]}" -newer "$begun" -print -quit) ]]; then
        return
    fi
    need_build_tools
    mkdir -p "$root/.build"
    # Dated before the build, so that an edit made during it is not missed.
    touch "$begun.$$"
    if ! build_product ntag424; then
        rm -f "$begun.$$"
        return 1
    fi
    mv "$begun.$$" "$begun"
    touch "$ended"
}
