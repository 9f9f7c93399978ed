# shellcheck shell=sh
# Runs a site's script on this node at most once, and keeps its outcome for whoever asks again.
#   run NAME VARIABLE=VALUE... -- COMMAND...
#       Exits as the script did. Prints "terminated" or "lost" if it was, and "output" if it had any.
#   output NAME           repeats the end of that, which the broker would log whole if run gave it
#   kill NAME SIGNAL      signals it, or makes sure that it never begins
#   forget NAME...
# A broker gives a process's status to one asker only, and that one may die before it is journaled.
# A first run uses only builtins, so it starts no program but the script.

# The script gets the broker's environment as it is, so these names are unlike any in that.
# The socket's directory is the instance owner's, and its name is this broker's alone.
daybook_records=${FLUX_URI#local://}.daybook
daybook_record=$daybook_records/$2

make_directory() {
  # shellcheck disable=SC2174 # Its parent is there already.
  [ -d "$daybook_records" ] || mkdir -p -m 700 "$daybook_records"
}

# Only one shell can create the record. It keeps the file open, which shows that it is alive.
claim() {
  set -C
  command exec 9>"$daybook_record"
} 2>/dev/null

# Sets pid and program. The open file shows that the pid has not passed to another process.
is_supervised() {
  # shellcheck disable=SC3013 # Every sh that Linux has knows -ef.
  read -r pid program <"$daybook_record" && [ "/proc/$pid/fd/9" -ef "$daybook_record" ]
} 2>/dev/null

supervise() {
  while [ "$1" != -- ]; do
    export "${1?}"
    shift
  done
  shift
  # The broker made this shell the leader of a process group, which the script's signals go to.
  trap : HUP INT QUIT USR1 USR2 ALRM TERM
  # Each side writes its file before it looks for the other's, so no kill is missed.
  printf '%s %s\n' $$ "${1##*/}" >&9 || return
  [ ! -e "$daybook_record.killed" ] &&
    (exec "$@" >"$daybook_record.stdout" 2>"$daybook_record.stderr" 9>&-)
  code=$?
  if [ -e "$daybook_record.killed" ]; then verdict=terminated; else verdict=; fi
  echo "$code $verdict" >"$daybook_record.status"
} 2>/dev/null

# The first pause gives a shell that has only just made its claim the time to sign it.
follow() {
  [ -e "$daybook_record" ] || return
  [ -s "$daybook_record" ] || sleep 2
  while [ ! -s "$daybook_record.status" ] && is_supervised; do sleep 0.2; done
}

give_up() {
  echo "$1"
  exit 1
}

case $1 in
run)
  shift 2
  make_directory || give_up unrecorded
  if claim; then supervise "$@"; else follow; fi || give_up unrecorded
  { read -r code verdict <"$daybook_record.status"; } 2>/dev/null || give_up lost
  [ -z "$verdict" ] || echo "$verdict"
  [ ! -s "$daybook_record.stdout" ] && [ ! -s "$daybook_record.stderr" ] || echo output
  exit "$code"
  ;;
output)
  tail -c 16384 "$daybook_record.stdout"
  tail -c 16384 "$daybook_record.stderr" >&2
  ;;
kill)
  { make_directory && : >"$daybook_record.killed"; } || exit
  if [ ! -e "$daybook_record.status" ] && is_supervised; then
    # The IMP passes signals on to a script that is root's, and takes USR1 for KILL (RFC 15).
    if [ "$3 $program" = "9 flux-imp" ]; then signal=USR1; else signal=$3; fi
    kill "-$signal" "-$pid"
  fi
  ;;
forget)
  shift
  cd "$daybook_records" || exit
  # shellcheck disable=SC2046 # A name is a job's id and a word.
  exec rm -rf $(for name; do echo "$name" "$name".*; done)
  ;;
esac
