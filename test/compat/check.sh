#!/usr/bin/env bash
# Fails if pkg or the OpenAPI document has lost something that the last release had, and CHANGELOG.md does not name it.
# Installs apidiff and oasdiff into $STACK_TOOLS (.tools).
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

release=test/compat/testdata/release
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

# tool PACKAGE VERSION prints the path of a Go program, which it installs if need be.
tool() {
  local name=${1##*/}
  local folder=${STACK_TOOLS:-$PWD/.tools}/$name-$2
  if [[ ! -x $folder/$name ]]; then
    echo "Installing $name into $folder" >&2
    GOBIN=$folder go install "$1@$2" >&2 || return
  fi
  echo "$folder/$name"
}

# judge WHAT LOSSES fails the check unless each line of LOSSES is also a line of the changelog.
judge() {
  local unnamed
  if unnamed=$(grep -vxFf CHANGELOG.md <<<"$2" | grep .); then
    printf '%s would break a program written against the release.\n' "$1" >&2
    printf 'Put this back, or else copy these lines into CHANGELOG.md with the upgrade step:\n%s\n' "$unnamed" >&2
    status=1
  else
    echo "ok  $1"
  fi
}

check_packages() {
  local apidiff commit packages package losses
  commit=$(<"$release/commit")
  if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
    echo "pkg is compared with the release's commit, $commit, which is not here; use a full clone, or run: git fetch --unshallow" >&2
    exit 1
  fi
  apidiff=$(tool golang.org/x/exp/cmd/apidiff v0.0.0-20261121134650-e1094eeca1b5)
  git archive "$commit" go.mod go.sum pkg | tar -x -C "$work"
  packages=$(go list -C "$work" ./pkg/...)
  for package in $packages; do
    (cd "$work" && "$apidiff" -w released.api "$package")
    losses=$("$apidiff" -incompatible "$work/released.api" "$package")
    judge "$package" "$losses"
  done
}

# By itself oasdiff lets a reply lose an optional field or a value of an enum, and refuses a new value.
# oasdiff-levels.txt turns those around.
check_openapi() {
  local oasdiff
  oasdiff=$(tool github.com/oasdiff/oasdiff v1.39.0)
  test/compat/openapi.sh >"$work/openapi.json"
  "$oasdiff" breaking "$release/openapi.json" "$work/openapi.json" --allow-external-refs=false \
    --severity-levels test/compat/oasdiff-levels.txt --format singleline --color never >"$work/report"
  # The rest of a line names the file, and says how to silence oasdiff.
  judge /openapi.json "$(sed -nE 's/^(error|warning)( at [^,]*)?,? (in .*\]).*/\3/p' "$work/report")"
}

check_packages
check_openapi
exit "$status"
