# shellcheck shell=bash
source "$(dirname "$0")/story.sh"

reaches "$(flux submit -N1 sleep 600)" start
flux submit -N4 true >pending
