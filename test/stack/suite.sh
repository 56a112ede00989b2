#!/usr/bin/env bash
# Runs the packages that have tests under the build tag stack. A skipped test is a failure.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

packages=$(grep -rlE --include='*_test.go' '^//go:build stack\b' cmd internal pkg services test | xargs -n1 dirname | sort -u | sed 's|^|./|')
log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
# The fault harness fills two cores, so it runs by itself.
for group in "$(grep -v '/chaos$' <<<"$packages")" ./test/chaos; do
  # shellcheck disable=SC2086 # one word for each package
  go test -tags stack -count=1 -timeout 15m -v "$@" $group >>"$log" 2>&1 || status=$?
done
if ((status)); then
  grep -vE '^(=== |\s*--- PASS)' "$log"
  exit "$status"
fi
grep -E '^ok' "$log"
if grep -E '^\s*--- SKIP' "$log"; then
  echo "A test of the real stack was skipped." >&2
  exit 1
fi
