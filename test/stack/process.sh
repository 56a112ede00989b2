# shellcheck shell=bash disable=SC2154 # stack.sh sets dir
# Starts and stops a server. Its folder, $dir/SERVER, holds: command, settings, pid, log, env and data.

die() {
  echo "stack: $*" >&2
  exit 1
}

has() { command -v "$1" >/dev/null; }

# need TOOL WHERE-TO-GET-IT
need() { has "$1" || die "$1 is not on PATH; install it ($2)"; }

# logged FILE COMMAND... shows the command's output only if it fails.
logged() {
  local log=$1
  shift
  "$@" >"$log" 2>&1 && return
  tail -n 20 "$log" >&2
  die "$1 failed; its output is in $log"
}

# Process ids are reused, so an id counts only while its command line names this stack's settings file.
running() {
  [[ -f $dir/$1/pid && $(ps -ww -o args= -p "$(<"$dir/$1/pid")" 2>/dev/null) == *"$dir/$1/settings"* ]]
}

# remember SERVER COMMAND... lets "start" run the server as "up" did, whatever the variables are by then.
remember() {
  local server=$1
  shift
  printf '%s\n' "$@" >"$dir/$server/command"
}

launch() {
  local home=$dir/$1 word words=(nohup)
  # In a session of its own, the server outlives a Ctrl-C in the terminal that started it.
  if has setsid; then words=(setsid); fi
  while IFS= read -r word; do words+=("$word"); done <"$home/command"
  if [[ -f $home/log ]]; then cat "$home/log" >>"$home/log.earlier"; fi
  : >"$home/log"
  # After a crash MySQL's lock names a process id, and MySQL will not start while a zombie still has that id.
  rm -f "$home/data/mysql.sock.lock"
  "${words[@]}" </dev/null >>"$home/log" 2>&1 &
  echo $! >"$home/pid"
  # Until the child has replaced the shell, it does not look like the server.
  while kill -0 $! 2>/dev/null && ! running "$1"; do sleep 0.05; done
}

# The log is asked rather than the port, which might be answered by somebody else's server.
await() {
  local log=$dir/$1/log deadline=$((SECONDS + 180))
  until grep -qE 'ready for connections|Kafka Server started' "$log"; do
    if ! running "$1" || ((SECONDS > deadline)); then
      grep -E 'ERROR|Exception|Error' "$log" | tail -n 8 >&2 || true
      die "$1 did not start; see $log. If its port is taken, choose another (stack.sh help)."
    fi
    sleep 0.2
  done
}

# halt SIGNAL SERVER... returns once the servers are gone.
halt() {
  local signal=$1 server deadline=$((SECONDS + 60))
  shift
  for server; do
    if running "$server"; then
      kill -"$signal" "$(<"$dir/$server/pid")"
      kill -CONT "$(<"$dir/$server/pid")" 2>/dev/null || true # a fault test may have paused it
    fi
  done
  for server; do
    while running "$server"; do
      if ((SECONDS > deadline)); then kill -KILL "$(<"$dir/$server/pid")" || true; fi
      sleep 0.1
    done
    rm -f "$dir/$server/pid"
  done
}
