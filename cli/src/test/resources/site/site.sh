# shellcheck shell=bash
# What the stories of the three-host site share. A story's argument is the job manager to boot.
here=$(dirname "$(readlink -f "$0")")
source "$here/../attached/story.sh"
settings=$HC_DIR/conf/system/conf.d/system.toml

site() { "$here/cluster.sh" "$@"; }
owner() { site on hc0 hcflux timeout 90 "$@"; }
alice() { site on hc1 hcalice timeout 90 "$@"; }
bob() { site on hc2 hcbob timeout 90 "$@"; }
root() { site on "$1" root "${@:2}"; }
is_daybook() { [[ $(<"$HC_DIR/mode") == daybook ]]; }

boot() {
  site up "$1"
  [[ -e $settings.first ]] || cp "$settings" "$settings.first"
}

finish() {
  local status=$? host
  ((status == 0)) || tail -n 40 "$HC_DIR"/hc0/{lib/flux/daybook.log,log/broker.log} >&2 || :
  for host in hc0 hc1 hc2 switch; do site halt $host; done
}
trap finish EXIT

# Makes the configuration the first one with these edits, and with what is on standard input.
edit() { { sed -e '' "${@/#/-e}" "$settings.first" && cat; } >"$settings"; }
reconfigure() { edit "$@" && owner flux config reload; }

refuses() { ! "${@:2}" >refusal 2>&1 && says "$1" cat refusal; }
is() { [[ $("${@:2}") == "$1" ]] || { echo "expected \"$1\" of: ${*:2}; got: $("${@:2}")" >&2 && false; }; }
gets() { owner flux job wait-event --quiet --timeout=80 "$@"; }
field() { owner flux jobs -no "{$1}" "$2"; }
events() { owner flux job eventlog "$1" | cut -d' ' -f2 | xargs; }
hook() { root "$1" sh -c "printf '#!/bin/sh\n%s\n' \"\$0\" >/run/$2.hook; chmod 755 /run/$2.hook" "$3"; }
unhook() { root "$1" rm "/run/$2.hook"; }
drained() { owner flux resource status -s drain -no '{ranks}'; }
housekept() { owner flux housekeeping list -no '{ranks}'; }
is_idle() { is 3 owner flux resource list -s free -no '{nnodes}'; }
kill_on_rank_0() { root hc0 pkill -9 -f "^[^ ]*java .*($1)"; }
