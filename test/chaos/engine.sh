#!/usr/bin/env bash
# Runs the store suite on a server of its own. The argument is a value of STACK_MYSQL: see stack.sh help.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

export STACK_MYSQL=${1:?name a MySQL version or a server binary} STACK_MYSQL_PORT=${ENGINE_PORT:-13316} PATH=$PATH:/usr/sbin
if [[ $STACK_MYSQL == mariadbd ]] && ! command -v mariadbd >/dev/null; then
  echo "mariadbd is not on PATH; on Debian, install mariadb-server-core and mariadb-client-core" >&2
  exit 1
fi
STACK_DIR=$(mktemp -d)
export STACK_DIR
trap 'test/stack/stack.sh down; rm -rf "$STACK_DIR"' EXIT

test/stack/stack.sh up mysql >/dev/null
# shellcheck source=/dev/null
. "$STACK_DIR/env"
"$STACK_MYSQL_SERVER" --version
go test -count=1 -tags stack ./internal/store/...
