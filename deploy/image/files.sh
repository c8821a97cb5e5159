#!/bin/sh
# Puts all that the image holds into a folder. Run it from the root of the repository.
#
#   deploy/image/files.sh FOLDER [VERSION]
set -eu

mkdir -p "$1/etc/ssl/certs" "$1/data"
# Muster needs these to trust a JWKS, an allocator or a NATS server with a public certificate.
cp /etc/ssl/certs/ca-certificates.crt "$1/etc/ssl/certs/"
CGO_ENABLED=0 go build -trimpath -o "$1/usr/local/bin/muster" \
  -ldflags "-s -w -X github.com/muster/muster/cmd/muster/internal/cli/version.release=${2:-}" ./cmd/muster
