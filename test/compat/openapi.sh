#!/usr/bin/env bash
# Prints the OpenAPI document that today's binary serves.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# The tests build the same file, so it is usually up to date.
binary=bin/test/sluice
go build -buildvcs=false -o "$binary" ./cmd/sluice

work=$(mktemp -d)
env -i "$binary" serve --data-dir "$work/data" --listen 127.0.0.1:0 >"$work/log" 2>&1 &
server=$!
trap 'kill "$server" 2>/dev/null || true; wait "$server" || true; rm -rf "$work"' EXIT

for _ in {1..300}; do
  if [[ -s $work/data/address ]] && curl --silent --fail --noproxy '*' "$(<"$work/data/address")/openapi.json"; then exit; fi
  kill -0 "$server" 2>/dev/null || break
  sleep 0.1
done
echo "sluice serve gave no OpenAPI document:" >&2
cat "$work/log" >&2
exit 1
