# shellcheck shell=bash
source "$(dirname "$0")/story.sh"

says 'exec' flux job wait-event --timeout=60 "$(<running)" exception
eventually flux job urgency "$(<held)" default
says kept flux job attach "$(<held)"
