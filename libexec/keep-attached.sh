#!/bin/sh
# Runs an attached daemon, and runs it again whenever it ends: FLAG BROKER_PID COMMAND...
# It gives up when that broker has gone, or when there is no file FLAG. The modprobe tasks make the
# file once the daemon serves, so a first start that fails is not repeated, and remove it at shutdown.
flag=$1
broker=$2
shift 2

is_wanted() {
  [ -e "$flag" ] && [ "$(flux getattr broker.pid 2>/dev/null)" = "$broker" ]
}

pause=0
while :; do
  began=$(date +%s)
  "$@"
  status=$?
  # Status 3 says that another member has taken over, and a new start could undo that.
  [ $status != 3 ] && is_wanted || exit $status
  # One that cannot start is tried less and less often, down to four times a minute.
  if [ $(($(date +%s) - began)) -gt 30 ]; then pause=0; elif [ $pause -lt 15 ]; then pause=$((2 * pause + 1)); fi
  echo "daybook: the daemon ended with status $status, and starts again in $pause s"
  flux logger --appname=daybook --severity=err "the daemon ended with status $status; starting it again"
  sleep $pause
  is_wanted || exit $status
done
