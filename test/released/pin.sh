#!/usr/bin/env bash
# Usage: pin.sh FORMAT COMMIT
# Builds the binary of COMMIT, and has it make testdata/FORMAT by the steps in pin_test.go. Needs the local stack.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

if (($# != 2)); then
  echo "Usage: test/released/pin.sh FORMAT COMMIT, such as: format2 HEAD" >&2
  exit 2
fi
format=$1 commit=$2

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
git archive "$commit" | tar -x -C "$work"
CGO_ENABLED=0 go build -C "$work" -buildvcs=false -tags crashpoints -o "$work/sluice" ./cmd/sluice
go test -count=1 -tags pin ./test/released -run '^TestPin$' -format "$format" -binary "$work/sluice"
