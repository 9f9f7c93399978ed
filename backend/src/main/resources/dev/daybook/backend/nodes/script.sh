# Runs a prolog or epilog on this node at most once, and keeps its outcome for whoever asks again.
#   run NAME COMMAND...   exits as the script did; prints "terminated" or "lost" if it was
#   kill NAME SIGNAL      signals it, or makes sure that it never begins
#   forget NAME...
# A broker gives a process's status to one asker only, and that one may die before it is journaled.

# The socket's directory is the instance owner's, and its name is this broker's alone.
records=${FLUX_URI#local://}.daybook
action=$1
shift

enter() {
  mkdir -p -m 700 "$records" && mkdir -p "$records/$1" && cd "$records/$1"
}

supervise() {
  mkdir begun work || return
  # Each side writes its file before it looks for the other's, so no kill is missed.
  setsid sh -c 'echo $$ >pid && [ ! -e killed ] && cd work && exec "$@"' sh "$@" >output 2>&1 9>&- &
  trap 'kill -s TERM -- "-$!"; exit 143' TERM
  wait "$!" 2>/dev/null
  code=$?
  kill -s KILL -- "-$!" 2>/dev/null
  tail -c 2048 output | tail -n 10 >last
  rm -rf output work
  if [ -e killed ]; then verdict=terminated; else verdict=; fi
  echo "$code $verdict" >status
}

case $action in
run)
  enter "$1" && command exec 9>>lock && flock 9 || { echo unrecorded; exit 1; }
  shift
  if [ ! -e begun ]; then
    supervise "$@" || { echo unrecorded; exit 1; }
  fi
  [ -s status ] && read -r code verdict <status || { echo lost; exit 1; }
  if [ "$code$verdict" != 0 ]; then
    [ -z "$verdict" ] || echo "$verdict"
    cat last >&2
  fi
  exit "$code"
  ;;
kill)
  enter "$1" && : >killed || exit
  # The lock shows that the supervisor lives, and so that the pid has not passed to another.
  if [ -s pid ] && [ ! -e status ] && ! flock -n lock true; then
    kill -s "$2" -- "-$(cat pid)"
  fi
  ;;
forget)
  for name; do rm -rf "${records:?}/$name"; done
  ;;
esac
