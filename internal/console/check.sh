#!/usr/bin/env bash
# Type-checks, lints and checks the formatting of the console's JavaScript. Needs Node.js 20 or later.
set -euo pipefail
cd "$(dirname "$0")"
if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
  npm ci --loglevel error
fi
npm run --silent check
