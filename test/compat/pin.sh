#!/usr/bin/env bash
# Usage: pin.sh COMMIT
# Replaces testdata/release with a snapshot of COMMIT, whose code must be checked out. Needs the local stack, and jq.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

commit=$(git rev-parse --verify "${1:?name the commit of the release}^{commit}")
if ! git diff --quiet "$commit" -- api cmd internal pkg services go.mod; then
  echo "The code here is not that of $1; check that commit out first." >&2
  exit 1
fi

release=test/compat/testdata/release
rm -rf "$release"
mkdir -p "$release"
echo "$commit" >"$release/commit"
git archive "$commit" api/asyncapi.yaml api/schemas | tar -x -C "$release"
test/compat/openapi.sh | jq . >"$release/openapi.json"
go test -count=1 ./test/compat -pin
go test -count=1 -tags stack ./test/compat -run Metrics -pin
