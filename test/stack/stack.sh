#!/usr/bin/env bash
# Real MySQL and real Apache Kafka on loopback, for development and tests.
set -euo pipefail

usage() {
  cat <<'EOF'
Usage: stack.sh up [mysql|kafka]        install and start both servers, or one, and write $STACK_DIR/env
       stack.sh down                    stop them; the data stays
       stack.sh start|stop|kill SERVER  start one again, shut it down, or crash it (mysql or kafka)

Variable                     Default
STACK_DIR                    .stack   data, logs and the env file
STACK_TOOLS                  .tools   installed servers; stacks may share it
STACK_MYSQL                  9.6.0    a conda-forge version, or a mysqld or mariadbd binary;
                                      without micromamba, the one on PATH
STACK_MYSQL_PORT             13306
STACK_KAFKA_VERSION          4.1.1
STACK_KAFKA_PORT             19092
STACK_KAFKA_CONTROLLER_PORT  STACK_KAFKA_PORT + 1
STACK_KAFKA_SECURE_PORT      STACK_KAFKA_PORT + 2   TLS with a client certificate, and SASL
STACK_KAFKA_ADVERTISED_PORT  STACK_KAFKA_PORT       where clients are sent, such as to a proxy

The variables take effect when "up" starts a server; one that is running is left as it is.
EOF
}

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)

absolute() { if [[ $1 == /* ]]; then echo "${1%/}"; else echo "$PWD/${1%/}"; fi; }
dir=$(absolute "${STACK_DIR:-$root/.stack}")
tools=$(absolute "${STACK_TOOLS:-$root/.tools}")

# shellcheck source=test/stack/process.sh
. "$here/process.sh"
# shellcheck source=test/stack/mysql.sh
. "$here/mysql.sh"
# shellcheck source=test/stack/kafka.sh
. "$here/kafka.sh"

# secret NAME prints a random value that stays the same for the life of the stack's data.
secret() {
  local file=$dir/$1.secret
  [[ -s $file ]] || od -An -N24 -tx1 /dev/urandom | tr -d ' \n' >"$file"
  cat "$file"
}

# exports NAME VALUE... prints lines for the env file.
exports() {
  local quote="'\\''"
  while (($#)); do
    printf "export %s='%s'\n" "$1" "${2//\'/$quote}"
    shift 2
  done
}

write_env() {
  local token key server path=${dir//%/%25}
  token=$(secret token)
  key=$(secret key)
  {
    exports SLUICE_BLOB_URL "file://${path// /%20}/blobs" SLUICE_ADMIN_TOKEN "$token" SLUICE_TOKEN "$token" \
      SLUICE_SECRETS_KEY "base64key://$(printf %.32s "$key" | base64)" STACK_TOOLS "$tools"
    for server in mysql kafka; do
      if [[ -f $dir/$server/env ]]; then cat "$dir/$server/env"; fi
    done
  } >"$dir/env.$$"
  mv "$dir/env.$$" "$dir/env"
}

up() {
  local server stopped=()
  for server; do running "$server" || stopped+=("$server"); done
  mkdir -p "$tools"
  for server in ${stopped[@]+"${stopped[@]}"}; do "${server}_install"; done
  umask 077 # the folder holds passwords
  mkdir -p "$dir/blobs"
  for server in ${stopped[@]+"${stopped[@]}"}; do
    mkdir -p "$dir/$server"
    "${server}_configure"
    launch "$server"
  done
  for server; do await "$server"; done
  write_env
  echo "Running: $*. To use the stack:  . $dir/env"
}

need ps "package procps"
case "$*" in
  up) up mysql kafka ;;
  "up mysql" | "up kafka") up "$2" ;;
  down) halt TERM kafka mysql ;;
  "start mysql" | "start kafka")
    [[ -f $dir/$2/command ]] || die "$dir has no $2 yet; run: $0 up"
    running "$2" || launch "$2"
    await "$2"
    ;;
  "stop mysql" | "stop kafka") halt TERM "$2" ;;
  "kill mysql" | "kill kafka") halt KILL "$2" ;;
  help | -h | --help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
