# shellcheck shell=sh
# Runs a site's script on this node at most once, and keeps its outcome for whoever asks again.
#   run NAME VARIABLE=VALUE... -- COMMAND...
#       Exits as the script did. Prints "terminated" or "lost" if it was, and "output" if it had any.
#   output NAME           repeats the end of that, which the broker would log whole if run gave it
#   kill NAME SIGNAL      signals it, or makes sure that it never begins
#   forget NAME...
# A broker gives a process's status to one asker only, and that one may die before it is journaled.

# The script gets the broker's environment as it is, so these names are unlike any in that.
# The socket's directory is the instance owner's, and its name is this broker's alone.
daybook_records=${FLUX_URI#local://}.daybook
daybook_record=$daybook_records/$2

enter() {
  # shellcheck disable=SC2174 # Its parent is there already.
  mkdir -p -m 700 "$daybook_records" && mkdir -p "$daybook_record"
}

supervise() {
  mkdir "$daybook_record/begun" || return
  while [ "$1" != -- ]; do
    export "${1?}"
    shift
  done
  shift
  printf '%s\n' "${1##*/}" >"$daybook_record/program"
  # Each side writes its file before it looks for the other's, so no kill is missed.
  # shellcheck disable=SC2016 # The inner shell expands these.
  setsid sh -c 'echo $$ >"$0/pid" && [ ! -e "$0/killed" ] && exec "$@"' "$daybook_record" "$@" \
    >"$daybook_record/stdout" 2>"$daybook_record/stderr" 9>&- &
  trap 'kill -s TERM -- "-$!"; exit 143' TERM
  wait "$!" 2>/dev/null
  code=$?
  cd "$daybook_record" || return
  if [ -e killed ]; then verdict=terminated; else verdict=; fi
  echo "$code $verdict" >status
}

give_up() {
  echo "$1"
  exit 1
}

case $1 in
run)
  shift 2
  { enter && command exec 9>>"$daybook_record/lock" && flock 9; } || give_up unrecorded
  [ -e "$daybook_record/begun" ] || supervise "$@" || give_up unrecorded
  { cd "$daybook_record" && [ -s status ] && read -r code verdict <status; } || give_up lost
  [ -z "$verdict" ] || echo "$verdict"
  [ ! -s stdout ] && [ ! -s stderr ] || echo output
  exit "$code"
  ;;
output)
  tail -c 16384 "$daybook_record/stdout"
  tail -c 16384 "$daybook_record/stderr" >&2
  ;;
kill)
  { enter && cd "$daybook_record" && : >killed; } || exit
  # The lock shows that the supervisor lives, and so that the pid has not passed to another.
  if [ -s pid ] && [ ! -e status ] && ! flock -n lock true; then
    # The IMP passes signals on to a script that is root's, and takes USR1 for KILL (RFC 15).
    if [ "$3 $(cat program)" = "9 flux-imp" ]; then signal=USR1; else signal=$3; fi
    kill "-$signal" "-$(cat pid)"
  fi
  ;;
forget)
  shift
  for name; do rm -rf "${daybook_records:?}/$name"; done
  ;;
esac
