#!/usr/bin/env bash
# Usage: dist.sh VERSION [OS/ARCH...]
# Builds an archive for each platform in dist/, and a file of their checksums.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

die() { echo "dist: $*" >&2 && exit 1; }

version=${1:-}
[[ $version =~ ^[A-Za-z0-9][A-Za-z0-9._+-]*$ ]] || die "the version \"$version\" cannot be part of a file name; run: make dist VERSION=v1.0.0"
shift
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
[[ $* != *windows/* ]] || command -v zip >/dev/null || die "the Windows archive needs the zip command; install it"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p dist
dist=$PWD/dist

for platform; do
  name=sluice_${version}_${platform/\//_}
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
    go build -trimpath -ldflags "-s -w -X github.com/sluice/sluice/internal/cli.release=$version" -o "$work/$name/" ./cmd/sluice
  # Only tracked files, so that no local data or .env file is shipped.
  git ls-files -z -- README.md README.zh.md CHANGELOG.md 'LICENSE*' docs examples api pkg/events/testdata \
    deploy/k8s deploy/example deploy/monitoring |
    tar -c -f - --null -T - | tar -x -f - -C "$work/$name"
  if [[ $platform == windows/* ]]; then
    rm -f "$dist/$name.zip"
    (cd "$work" && zip -q -r "$dist/$name.zip" "$name")
  else
    tar -c -z -f "$dist/$name.tar.gz" -C "$work" "$name"
  fi
done

cd dist
checksum=(sha256sum)
command -v sha256sum >/dev/null || checksum=(shasum -a 256)
"${checksum[@]}" "sluice_${version}_"* | tee "sluice_$version.sha256"
