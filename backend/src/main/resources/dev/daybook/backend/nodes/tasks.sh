# Looks at whether a job's processes under this broker have obeyed a signal: SIGNAL JOBID.
# Prints "idle" if it has no task here, "obeyed", or "pending PID".
# A job's shell signals only its tasks' own process groups, so this signals the others, if it may.
#
# Processes are told by their descent from the broker, which is this script's parent, and not by
# their names, arguments or environment. "status" is read since "stat" does not escape the name.
set -e
signal=$1
job=$2

# Gives lines such as "/proc/12/status:PPid: 1". A process may end at any moment.
fields() {
  xargs grep -sHaE "^($1):" /dev/null || [ $? = 123 ]
}

columns() {
  awk -F '[/:\t ]+' "$@"
}

children() {
  printf '%s\n' "$table" | columns -v of="$1" '$5 == "PPid" && $6 == of { print $3 }'
}

# The broker runs "SHELL JOBID" or, for another user, "IMP exec SHELL JOBID".
shells() {
  for file in $(children "$PPID" | sed 's|.*|/proc/&/cmdline|' | xargs grep -lszx "$job" /dev/null); do
    pid=${file#/proc/}
    pid=${pid%/*}
    set -- $(tr -c '\000a-z0-9' _ <"$file" | tr '\000' ' ')
    case "$# $2 $4" in
    "2 $job ") echo "$pid" ;;
    "4 exec $job") children "$pid" ;;
    esac
  done
}

# Prints "PID task" for each child of the shell, and "PID other" for those below or in their groups.
members() {
  table=$(printf '%s\n' /proc/[0-9]*/status | fields 'PPid|NSpgid')
  printf '%s\n' "$table" | columns -v shells="$(shells | tr '\n' ' ')" -v broker="$PPID" '
    function add(pid, role) { if (!(pid in roles)) { roles[pid] = role; found[++count] = pid } }
    function addAll(pids, role,  list, n, i) {
      n = split(pids, list, " ")
      for (i = 1; i <= n; i++) add(list[i], role)
    }
    $5 == "PPid" { below[$6] = below[$6] " " $3 }
    $5 == "NSpgid" { group[$6] = group[$6] " " $3 }
    END {
      if (!(broker in below)) exit 1
      n = split(shells, shell, " ")
      for (i = 1; i <= n; i++) addAll(below[shell[i]], "task")
      for (i = 1; i <= count; i++) {
        addAll(below[found[i]] group[found[i]], "other")
        print found[i], roles[found[i]]
      }
    }'
}

# Prints "PID ROLE halted" or "PID ROLE running" for each that lives. A thread that is blocked in
# the kernel, as the parent of a stopped vfork is, counts as halted if a STOP awaits its return.
states() {
  {
    printf '%s\n' "$1"
    printf '%s\n' "$1" | while read -r pid role; do printf '%s\n' /proc/"$pid"/task/*/status; done |
      fields 'State|ShdPnd'
  } | columns '
    $1 != "" { roles[$1] = $2 }
    $7 == "State" { seen[$3] = seen[$3] $8 }
    $7 == "ShdPnd" && $8 ~ /[4-7c-f]....$/ { seen[$3] = seen[$3] "!" }
    END {
      for (pid in seen) {
        s = seen[pid]
        if (s ~ /^[ZX!]*$/) continue
        halted = s ~ /^[TtZX!]*$/ || (s ~ /^[TtZXD!]*$/ && s ~ /[T!]/)
        print pid, roles[pid], (halted ? "halted" : "running")
      }
    }'
}

having() {
  printf '%s\n' "$seen" | awk -v pattern="$1" '$0 ~ pattern { print $1 }'
}

send() {
  [ $# = 0 ] || kill -s "$signal" "$@" 2>/dev/null || :
}

answer() {
  if [ $# = 0 ]; then echo obeyed; else echo "pending $1"; fi
}

before=$(members)
seen=$([ -z "$before" ] || states "$before")
if [ -z "$seen" ]; then
  echo idle
  exit
fi
case $signal in
STOP)
  running=$(having running)
  # Not before the shell has acted: that is the sign that every node has started its tasks.
  [ -z "$(having 'task halted')" ] || send $running
  # One may have forked between the two looks, and so have been seen by neither.
  if [ -z "$running" ]; then
    after=$(members)
    seen=$([ "$after" = "$before" ] || states "$after")
    running=$(having running)
  fi
  answer $running
  ;;
CONT)
  send $(having .)
  answer $(having 'task halted')
  ;;
KILL)
  send $(having .)
  answer
  ;;
esac
