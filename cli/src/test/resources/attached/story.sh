# shellcheck shell=bash
# Helpers for the scripts that run as a Flux instance's initial program.
set -eEuo pipefail
trap 'echo "failed at line $LINENO of ${BASH_SOURCE[0]}: $BASH_COMMAND" >&2' ERR

# says TEXT COMMAND...: the command's output has the text, whatever its exit code.
says() {
  local wanted=$1 output
  output=$("${@:2}" 2>&1) || true
  [[ $output == *"$wanted"* ]] || { echo "${*:2}: expected '$wanted' in: $output" >&2 && false; }
}

eventually() {
  local deadline=$((SECONDS + 60))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || { "$@"; return; }
    sleep 0.1
  done
}

reaches() { flux job wait-event --quiet --timeout=60 "$@"; }

pid_of_daemon() { daybook status --json | grep -o '"pid":[0-9]*' | cut -d: -f2; }

is_gone() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }

kill_9() {
  kill -9 "$1"
  eventually is_gone "$1"
}
