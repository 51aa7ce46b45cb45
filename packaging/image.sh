# shellcheck shell=bash
# An OCI archive with one layer: the command, its libraries and the public certificate authorities. It has no shell.

# The user of the Containerfile's last stage.
image_user=65532

# Writes a tar file to stdout that depends only on the contents of the named files.
stable_tar() { tar --create --sort=name --mtime="@${SOURCE_DATE_EPOCH:?}" --numeric-owner "$@"; }

# Takes the installed prefix. Writes the image's files to layer.tar.
make_layer() {
    local prefix=$1 libraries authorities=(/usr/share/ca-certificates/mozilla/*.crt)
    libraries=$(libraries_of "$prefix/bin/ntag424")
    mapfile -t libraries <<<"$libraries"
    mkdir -p files/{usr/bin,etc/ssl/certs,tmp,var/tmp} owned/data
    chmod 1777 files/tmp files/var/tmp
    chmod 700 owned/data
    cp "$prefix/bin/ntag424" files/usr/bin
    cp --dereference --parents "${libraries[@]}" files
    copy_licences files/usr/share/doc/ntag424/licenses "${libraries[@]}" "${authorities[0]}"
    cp "${root:?}/LICENSE" files/usr/share/doc/ntag424/copyright
    # The building machine's own bundle may hold private authorities, which nobody else should trust.
    awk 1 "${authorities[@]}" >files/etc/ssl/certs/ca-certificates.crt
    # libpq asks for its user's name and home.
    echo "ntag424:x:$image_user:$image_user::/data:/usr/bin/ntag424" >files/etc/passwd
    echo "ntag424:x:$image_user:" >files/etc/group
    stable_tar --owner=0 --group=0 --directory files . >layer.tar
    stable_tar --owner=$image_user --group=$image_user --directory owned ./data >owned.tar
    tar --concatenate --file layer.tar owned.tar
}

# Prints the settings of the Containerfile's last stage as an image's configuration has them, so both ways agree.
image_settings() {
    sed -n '/^FROM scratch/,$p' "$root/Containerfile" | jq --null-input --raw-input '
        [inputs | capture("^(?<key>[A-Z]+) (?<value>.*)")] | from_entries
        | {User: .USER, Env: (.ENV | split(" ")), WorkingDir: .WORKDIR, ExposedPorts: {(.EXPOSE): {}},
           Entrypoint: (.ENTRYPOINT | fromjson), Cmd: (.CMD | fromjson)}'
}

# Takes a file and the end of its media type. Stores the file under its digest, and prints its descriptor.
store_blob() {
    local digest
    digest=$(sha256sum <"$1" | cut -d ' ' -f 1)
    cp "$1" "archive/blobs/sha256/$digest"
    jq --null-input --arg type "$2" --arg digest "$digest" --argjson size "$(stat --format %s "$1")" \
        '{mediaType: "application/vnd.oci.image.\($type)", digest: "sha256:\($digest)", $size}'
}

# Takes the installed prefix and the folder for the archive. Works in the current directory.
make_image() {
    local architecture settings layer config manifest
    architecture=$(dpkg --print-architecture)
    settings=$(image_settings)
    make_layer "$1"
    mkdir -p archive/blobs/sha256
    jq --null-input --arg architecture "$architecture" --argjson config "$settings" \
        --arg content "sha256:$(sha256sum <layer.tar | cut -d ' ' -f 1)" '
        {created: (env.SOURCE_DATE_EPOCH | tonumber | todate), os: "linux", $architecture, $config,
         rootfs: {type: "layers", diff_ids: [$content]}}' >config.json
    gzip --no-name layer.tar
    layer=$(store_blob layer.tar.gz layer.v1.tar+gzip)
    config=$(store_blob config.json config.v1+json)
    jq --null-input --argjson config "$config" --argjson layer "$layer" \
        '{schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", $config, layers: [$layer]}' >manifest.json
    manifest=$(store_blob manifest.json manifest.v1+json)

    echo '{"imageLayoutVersion":"1.0.0"}' >archive/oci-layout
    # Each tool takes the image's name from another place. A name under localhost is never pulled from a stranger.
    local name=localhost/ntag424:${version:?}
    jq --arg name "$name" '{schemaVersion: 2, manifests: [. + {annotations:
        {"org.opencontainers.image.ref.name": $name, "io.containerd.image.name": $name}}]}' <<<"$manifest" >archive/index.json
    # `docker load` reads this file in place of the index, unless Docker keeps its images in containerd.
    jq --arg name "$name" 'def path: "blobs/" + (.digest | sub(":"; "/"));
        [{Config: (.config | path), RepoTags: [$name], Layers: (.layers | map(path))}]' manifest.json >archive/manifest.json
    stable_tar --owner=0 --group=0 --directory archive blobs index.json manifest.json oci-layout \
        >"$2/ntag424-$version-$architecture.oci.tar"
}
