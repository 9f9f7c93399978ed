# shellcheck shell=bash
source "$(dirname "$0")/story.sh"

reaches "$(<pending)" clean
flux job status "$(<pending)"
