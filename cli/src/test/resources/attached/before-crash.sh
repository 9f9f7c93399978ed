# shellcheck shell=bash
source "$(dirname "$0")/story.sh"

flux submit sleep 20 >running
reaches "$(<running)" start
WORD=kept flux submit --urgency=hold sh -c 'echo $WORD' >held
pid_of_daemon >daemon.pid
kill -9 "$(flux getattr broker.pid)"
