# shellcheck shell=sh disable=SC2154,SC2317
# Daybook's supervisor: runs one job's tasks and records how they ended, with or without the daemon.
#
# It leads a session of its own, which the tasks share. Its arguments are the job's spool directory
# and the options with which env(1) resets signals. It forks only to start a task.

job=$1
reset_signals=$2

# The daemon claims the job in our name, syncs the claim, and says so. If it dies before it has
# said so, the claim decides, and so exactly one supervisor ever gets past this point.
trap '' PIPE
echo $$
exec >/dev/null
if ! read -r _; then
  case $(readlink "$job.claim") in
    "$$ "*) sync "${job%/*}" || exit ;;
    *) exit ;;
  esac
fi
exec </dev/null

# Records the exit code and kills what the tasks left behind, unless that is in its grace time.
# The status overwrites a placeholder of its size, which a full disk allows.
finish() {
  printf '%05d\n' $(($1 << 8)) 1<>"$job/status"
  [ -e "$job/terminating" ] || kill -s KILL 0
  exit
}

fail() {
  printf '%s' "$2" >"$job/error"
  : >"$job/started"
  finish "$1"
}

# The plan is a list of calls of the next six functions.

enter() {
  cd -P -- "$1" || fail 1 "cannot enter the working directory $1"
}

# require_command NAME SEARCH_PATH
require_command() {
  case $1 in
    */*) places=: ;;
    *) places=$2: ;;
  esac
  code=127 cause='command not found'
  while [ -n "$places" ]; do
    place=${places%%:*}
    places=${places#*:}
    file=${place:+$place/}$1
    [ -f "$file" ] && [ -x "$file" ] && return
    [ -e "$file" ] && code=126 cause='not an executable file'
  done
  fail "$code" "$1: $cause"
}

require_input() {
  [ -r "$1" ] && [ ! -d "$1" ] && return
  fail 1 "cannot read the input file $1"
}

# create_output truncate|append PATH
create_output() {
  case $1 in
    truncate) true >"$2" && return ;;
    append) true >>"$2" && return ;;
  esac
  fail 1 "cannot write the output file $2: its directory must exist and be writable"
}

# confine CPUS VARIABLES: for the tasks that follow. Either may be empty; neither is a user's text.
confine() {
  pin=${1:+taskset -c $1} devices=$2
}

# start_task STDIN STDOUT STDERR COMMAND...
#
# A shell drops or alters some variables, and arguments are public. So the plan exports each of the
# job's variables as E<n>='name=value' and lists them in $variables, which env expands by itself.
start_task() {
  stdin=$1 stdout=$2 stderr=$3
  shift 3
  case $1 in
    # env would take this command for one more variable, so go by way of one that changes nothing.
    *=*) set -- "$(command -v nice)" -n 0 -- "$@" ;;
  esac
  # shellcheck disable=SC2086
  $pin env -S "$reset_signals -i -- $variables" $devices "$@" <"$stdin" >>"$stdout" 2>>"$stderr" &
  tasks="$tasks $!"
}

# Signals for the job reach us too. Catch them while forking, since a task would inherit their being
# ignored. Then ignore them, so that none interrupts a wait.
signals='HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM 16 TSTP TTIN TTOU XCPU
  XFSZ VTALRM PROF IO PWR SYS 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56
  57 58 59 60 61 62 63 64'
tasks=
confine "" ""
# shellcheck disable=SC2086
trap : $signals
# shellcheck disable=SC1091
. "$job/plan"
# shellcheck disable=SC2086
trap '' $signals
: >"$job/started"

worst=0
for task in $tasks; do
  wait "$task" 2>/dev/null
  code=$?
  [ $code -le $worst ] || worst=$code
done
finish $worst
