# shellcheck shell=bash
# The shared libraries that a package carries along, and their licences.

# Prints the path of each library that a program loads at its start, the loader included. libpcsclite is not among them.
libraries_of() {
    local listing
    listing=$(env -u LD_LIBRARY_PATH -u LD_PRELOAD ldd "$1")
    if grep 'not found' <<<"$listing" >&2; then return 1; fi
    grep -o '/[^ ]*' <<<"$listing" | sort
}

# Takes a new folder and files of Debian packages. Fills the folder with the licences of those packages and of Swift's
# runtime, which is inside the command, and with a list that names the source of each.
copy_licences() {
    local folder=$1 file package packages=()
    shift
    for file in "$@"; do
        # dpkg knows a file under /lib or under /usr/lib, which are one directory.
        file=$(realpath "$file")
        package=$(dpkg-query --search "*${file#/usr}")
        packages+=("${package%%:*}")
    done
    mkdir -p "$folder"
    cp "${root:?}/packaging/bundled.txt" "$folder/README"
    cp /usr/share/common-licenses/Apache-2.0 "$folder"
    ((${#packages[@]})) || return 0
    mapfile -t packages < <(printf '%s\n' "${packages[@]}" | sort -u)
    for package in "${packages[@]}"; do cp "/usr/share/doc/$package/copyright" "$folder/$package.copyright"; done
    # Debian's copyright files refer to these texts.
    cp --dereference /usr/share/common-licenses/* "$folder"
    dpkg-query --show --showformat '${Package}: source package ${source:Package} ${source:Version}\n' "${packages[@]}" |
        sort -u >>"$folder/README"
}
