# shellcheck shell=bash
# A .deb that depends on the libraries of the release on which it is built.

# Takes the installed prefix and the folder for the package. Works in the current directory.
make_deb() {
    # The layout is the one that dpkg-shlibdeps expects of a source package.
    local tree=debian/ntag424 architecture depends
    architecture=$(dpkg --print-architecture)
    mkdir -p "$tree/DEBIAN"
    printf 'Source: ntag424\n\nPackage: ntag424\nArchitecture: any\n' >debian/control
    cp -R "$1" "$tree/usr"
    install -D -m 644 -t "$tree/usr/lib/systemd/system" "${root:?}/packaging/ntag424.service"
    copy_licences "$tree/usr/share/doc/ntag424/licenses"
    gzip -9n "$tree/usr/share/man/man1/ntag424.1"

    depends=$(dpkg-shlibdeps -O "$tree/usr/bin/ntag424")
    cat >"$tree/DEBIAN/control" <<END
Package: ntag424
Version: ${version:?}
Architecture: $architecture
Maintainer: ${MAINTAINER:-The swift-ntag424 authors}
Installed-Size: $(du --summarize --apparent-size --block-size=1K "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: pcscd, ca-certificates
Section: utils
Priority: optional
Description: ${summary:?}
 NXP's NTAG 424 DNA is the NFC chip in Bolt Cards. This command programs such
 cards over PC/SC, verifies their URLs offline so that each tap is accepted
 once, and reproduces NXP's test vectors. Only a real reader needs pcscd.
END
    (cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    dpkg-deb --root-owner-group --build "$tree" "$2/ntag424_${version}_$architecture.deb"
}
