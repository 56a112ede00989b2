#!/usr/bin/env bash
# Usage: image.sh VERSION [NAME]
# Builds the image for this machine's architecture, with podman or $BUILDER, from the checkout and three of Debian's packages.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() { echo "image: $*" >&2 && exit 1; }

version=${1:-dev}
name=${2:-sluice}
builder=${BUILDER:-podman}
command -v "$builder" >/dev/null || die "$builder is missing; install it, or set BUILDER=docker"

context=$(mktemp -d)
trap 'rm -rf "$context"' EXIT
system=$context/system

# take PACKAGE FILE copies one of a package's files, and its licence.
take() {
  [[ -f $2 && -f /usr/share/doc/$1/copyright ]] || die "$2 is missing; on Debian or Ubuntu, run: apt-get install $1"
  install -D -m "$(stat -L -c %a "$2")" "$2" "$system$2"
  install -D -m 644 "/usr/share/doc/$1/copyright" "$system/usr/share/doc/$1/copyright"
}

umask 022
take ca-certificates /etc/ssl/certs/ca-certificates.crt
take fonts-wqy-microhei /usr/share/fonts/truetype/wqy/wqy-microhei.ttc # for Chinese in PDFs
# `render --exec` and a sidecar's probe need a shell.
take busybox-static /bin/busybox
for program in sh cat kill test; do ln -s busybox "$system/bin/$program"; done
mkdir -p "$context"/volumes/{data,spool}

# The binary has the time zones in it.
CGO_ENABLED=0 GOOS=linux GOFLAGS=${GOFLAGS--trimpath} go build -ldflags "-s -w -X github.com/sluice/sluice/internal/cli.release=$version" \
  -o "$system/usr/local/bin/sluice" ./cmd/sluice
"$builder" build --quiet --file deploy/Dockerfile --tag "$name:$version" "$context"
