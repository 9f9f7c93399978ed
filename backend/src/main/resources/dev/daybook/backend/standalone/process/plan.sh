# shellcheck shell=sh disable=SC2086,SC2154
# The head of every plan, whose rest is a list of calls of these functions. It runs as the job's
# user. The supervisor gives it $job, $reset_signals, $signals and finish.

tasks='' pin='' devices=''

fail() {
  printf '%s' "$2" >"$job/error"
  : >"$job/started"
  finish "$1"
}

# For a guest, who cannot reach a directory in the spool by name.
make_tmpdir() {
  mkdir -m 700 -- "$1" || fail 1 "cannot make the temporary directory $1"
  [ ! -e "$job/files.tar" ] || tar -xpf - -C "$1" <"$job/files.tar" ||
    fail 1 "cannot unpack the job's files in $1"
}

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

# feed RANK: copies what clients have sent to a task, and looks again whenever its bell is rung.
# Each test comes before the step whose outcome it decides, since the daemon may write in between.
feed() {
  exec 3<"$job/input/data" 4<>"$job/input/$1.bell"
  while
    ended='' sent=''
    [ -e "$job/input/end" ] && ended=yes
    [ -s "$job/input/data" ] && sent=yes
    [ ! -e "$job/input/$1.closed" ] && { [ -z "$sent" ] || cat <&3; } && [ -z "$ended" ]
  do
    read -r _ <&4 || break
  done
}

# become_task STDOUT STDERR COMMAND...
#
# A shell drops or alters some variables, and arguments are public. So the plan exports each of the
# job's variables as E<n>='name=value' and lists them in $variables, which env expands by itself.
become_task() {
  exec >>"$1" 2>>"$2" 5<&-
  shift 2
  case $1 in
    # env would take this command for one more variable, so go by way of one that changes nothing.
    *=*) set -- "$(command -v nice)" -n 0 -- "$@" ;;
  esac
  exec $pin env -S "$reset_signals -i -- $variables" $devices "$@"
}

# start_task STDIN STDOUT STDERR COMMAND...
start_task() {
  stdin=$1
  shift
  become_task "$@" <"$stdin" &
  tasks="$tasks $!"
}

# start_fed_task RANK STDOUT STDERR COMMAND...
#
# The feeder is orphaned, so that waiting for the task does not wait for the end of its input.
start_fed_task() {
  rank=$1
  shift
  {
    trap '' $signals
    feed $rank 2>/dev/null &
  } | become_task "$@" &
  tasks="$tasks $!"
}

await_tasks() {
  trap '' $signals # so that none interrupts a wait
  : >"$job/started"
  worst=0
  for task in $tasks; do
    wait "$task" 2>/dev/null
    code=$?
    [ $code -le $worst ] || worst=$code
  done
  finish $worst
}

