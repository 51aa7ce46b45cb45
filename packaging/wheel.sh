# shellcheck shell=bash
# A wheel that holds the command and no Python module.

# Every manylinux system has these (PEP 600): glibc, and the runtime libraries of GCC.
system_libraries='/(ld-linux[^/]*|lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so\.[0-9]+)$'

# Takes the installed prefix and the folder for the wheel. Works in the current directory.
make_wheel() {
    local prefix=$1 name=ntag424-${version:?} libraries bundled glibc
    libraries=$(libraries_of "$prefix/bin/ntag424")
    mapfile -t bundled < <(grep -vE "$system_libraries" <<<"$libraries")
    # An installer puts `scripts` into its prefix's bin, and `data` into the prefix itself.
    mkdir -p "$name.data/scripts" "$name.data/data/lib/ntag424"
    cp -R "$prefix/share" "$name.data/data"
    cp --dereference "${bundled[@]}" "$name.data/data/lib/ntag424"
    # An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies, so they can stay unchanged.
    # shellcheck disable=SC2016
    patchelf --force-rpath --set-rpath '$ORIGIN/../lib/ntag424' --output "$name.data/scripts/ntag424" "$prefix/bin/ntag424"
    chmod 755 "$name.data/scripts/ntag424"
    glibc=$(objdump --dynamic-syms "$prefix/bin/ntag424" "${bundled[@]}" | grep -oP 'GLIBC_\K2\.[0-9]+' | sort -V | tail -n 1)

    copy_licences "$name.dist-info/licenses" "${bundled[@]}"
    cp "${root:?}/LICENSE" "$name.dist-info/licenses"
    cat >"$name.dist-info/WHEEL" <<END
Wheel-Version: 1.0
Generator: swift-ntag424
Root-Is-Purelib: false
Tag: py3-none-manylinux_${glibc/./_}_$(uname -m)
END
    cat - "$root/README.md" >"$name.dist-info/METADATA" <<END
Metadata-Version: 2.1
Name: ntag424
Version: $version
Summary: ${summary:?}
License: MIT; the bundled libraries have their own, which lie in this wheel's licenses folder
Description-Content-Type: text/markdown

END
    /usr/bin/python3 -m wheel pack --dest-dir "$2" .
}
