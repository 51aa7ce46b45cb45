# Builds the same image as the OCI archive of scripts/package, on a machine that has no Swift.
FROM swift:6.3-bookworm AS build
# The image carries copies of this stage's libraries, so they get Debian's security updates first.
RUN apt-get update && DEBIAN_FRONTEND=noninteractive apt-get upgrade --yes
COPY . /source
WORKDIR /packages
RUN /source/scripts/package /packages \
    && tar --extract --file ./*.oci.tar \
    && mkdir /image \
    && tar --extract --numeric-owner --directory /image --file "$(jq -r '.[0].Layers[0]' manifest.json)"

# scripts/package reads this stage's settings too. Keep each instruction on one line, and give it once.
FROM scratch
COPY --from=build /image /
USER 65532:65532
ENV PATH=/usr/bin HOME=/data NTAG424_DIR=/data
WORKDIR /data
EXPOSE 8424/tcp
ENTRYPOINT ["/usr/bin/ntag424"]
CMD ["serve", "--listen", "0.0.0.0:8424"]
