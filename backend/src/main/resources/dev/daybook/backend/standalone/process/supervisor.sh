# shellcheck shell=sh disable=SC1091,SC2016,SC2086
# Daybook's supervisor: runs one job's tasks and records how they ended, with or without the daemon.
#
# It leads a session of its own, which the tasks share. Its arguments are the job's spool directory,
# the options with which env(1) resets signals and, for a guest's job, the guest's uid.

job=$1
reset_signals=$2
guest=$3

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

# Signals for the job reach us too. They are caught, since a task would inherit their being ignored.
signals='HUP INT QUIT ILL TRAP ABRT BUS FPE USR1 SEGV USR2 PIPE ALRM TERM 16 TSTP TTIN TTOU XCPU
  XFSZ VTALRM PROF IO PWR SYS 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56
  57 58 59 60 61 62 63 64'
trap : $signals

# The plan ends in a call of finish.
[ -n "$guest" ] || . "$job/plan"

# We keep the daemon's rights, so we read nothing of a guest's plan. A shell that is the guest
# carries it out, and reaches the guest's part of the spool through descriptor 5.
cd / || exit
if account=$(getent passwd "$guest"); then
  account=${account#*:*:*:}
  groups="--regid=${account%%:*} --init-groups"
else
  groups='--regid=65534 --clear-groups'
fi
setpriv --reuid="$guest" $groups --inh-caps=-all /bin/sh -c '
  job=/proc/self/fd/5 reset_signals=$1 signals=$2
  finish() { exit "$1"; }
  trap : $signals
  . "$job/plan"' daybook-guest "$reset_signals" "$signals" 5<"$job/shared"
code=$?
if [ -s "$job/started" ]; then
  [ $code -gt 128 ] || printf '%s' "cannot become user $guest; see $job/log" >"$job/error"
  : >"$job/started"
fi
finish $code
