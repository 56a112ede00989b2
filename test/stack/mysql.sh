# shellcheck shell=bash disable=SC2154 # stack.sh sets dir and tools
# Installs and configures MySQL or MariaDB. STACK_MYSQL_SETTINGS holds more lines for its settings.

# Sets mysqld to the server's binary.
mysql_install() {
  local wanted=${STACK_MYSQL:-9.6.0}
  local prefix=$tools/mysql-$wanted
  if [[ $wanted != [0-9]* ]]; then
    mysqld=$(command -v "$wanted") || die "STACK_MYSQL=$wanted is neither a version nor a program"
    mysqld=$(absolute "$mysqld")
  elif [[ -f $prefix/.installed ]]; then
    mysqld=$prefix/bin/mysqld
  elif has micromamba; then
    echo "Installing MySQL $wanted into $prefix"
    rm -rf "$prefix"
    logged "$prefix.log" micromamba create --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "mysql-server=$wanted" "mysql-client=$wanted"
    touch "$prefix/.installed"
    mysqld=$prefix/bin/mysqld
  elif [[ -n ${STACK_MYSQL:-} ]]; then
    need micromamba "it fetches MySQL $wanted; or set STACK_MYSQL to a mysqld or mariadbd binary"
  else
    mysqld=$(PATH=$PATH:/usr/sbin type -P mariadbd || PATH=$PATH:/usr/sbin type -P mysqld) ||
      die "found none of micromamba, mysqld and mariadbd on PATH; install one of them"
  fi
}

# beside NAME... prints the first such program of the server's own installation, or else of PATH.
beside() {
  local name
  for name; do
    PATH=${mysqld%/*}:${mysqld%/*}/../bin:${mysqld%/*}/../scripts:$PATH type -P "$name" && return
  done
  return 1
}

mysql_configure() {
  local home=$dir/mysql port=${STACK_MYSQL_PORT:-13306} version password installer
  local as=() redo=innodb_redo_log_capacity clients=(mysql mariadb)
  version=$("$mysqld" --version | sed -E 's/.* Ver ([^ ]+).*/\1/')
  password=$(secret mysql)
  if [[ $version == *MariaDB* ]]; then redo=innodb_log_file_size clients=(mariadb mysql); fi
  if ((EUID == 0)); then as=(--user=root); fi

  if [[ ! -f $home/version ]]; then
    mkdir -p "$home/data"
    find "$home/data" -mindepth 1 -delete # the folder itself may be a mount
    if [[ $version == *MariaDB* ]]; then
      installer=$(beside mariadb-install-db) || die "mariadb-install-db is not on PATH; it comes with mariadbd"
      logged "$home/log" "$installer" --no-defaults ${as[@]+"${as[@]}"} --datadir="$home/data" \
        --basedir="${installer%/*}/.." --skip-test-db
    else
      logged "$home/log" "$mysqld" --no-defaults ${as[@]+"${as[@]}"} --datadir="$home/data" --initialize-insecure
    fi
    echo "$version" >"$home/version"
  elif [[ $(<"$home/version") != "$version" ]]; then
    die "$home holds data of $(<"$home/version"), not $version; delete that folder or set STACK_DIR to another"
  fi

  cat >"$home/init.sql" <<EOF
SET sql_log_bin = 0;
CREATE DATABASE IF NOT EXISTS sluice;
CREATE USER IF NOT EXISTS 'sluice'@'127.0.0.1' IDENTIFIED BY '$password';
GRANT ALL ON *.* TO 'sluice'@'127.0.0.1' WITH GRANT OPTION;
EOF
  # The socket is relative to the data folder, because a socket's path may have only about 100 bytes.
  # With no name resolution, it is also the only way in for the root account, which has no password.
  cat >"$home/settings" <<EOF
[mysqld]
datadir="$home/data"
init_file="$home/init.sql"
socket=mysql.sock
pid_file=mysql.pid
bind_address=127.0.0.1
port=$port
skip_name_resolve
loose_mysqlx=OFF
secure_file_priv="$home/files"
max_connections=1000
server_id=1
log_bin=binlog
binlog_format=ROW
sync_binlog=1
max_binlog_size=256M
binlog_expire_logs_seconds=3600
innodb_flush_log_at_trx_commit=1
innodb_buffer_pool_size=1G
$redo=1G
${STACK_MYSQL_SETTINGS:-}
EOF
  mkdir -p "$home/files"
  remember mysql "$mysqld" --defaults-file="$home/settings" ${as[@]+"${as[@]}"}

  printf '[client]\nhost=127.0.0.1\nport=%s\nuser=sluice\npassword=%s\n' "$port" "$password" >"$home/client.cnf"
  exports SLUICE_MYSQL_DSN "sluice:$password@tcp(127.0.0.1:$port)/sluice" \
    STACK_MYSQL_SERVER "$mysqld" \
    STACK_MYSQL_CLIENT "$(beside "${clients[@]}")" \
    STACK_MYSQL_DEFAULTS_FILE "$home/client.cnf" >"$home/env"
}
