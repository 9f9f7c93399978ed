# shellcheck shell=bash
# The prolog, the epilog and housekeeping, under either job manager.
source "$(dirname "$0")/site.sh"
boot "$1"

echo "housekeeping outlasts its job, and releases nodes one by one after release-after"
reconfigure 's/release-after = "30s"/release-after = "0"/' </dev/null
hook hc1 housekeeping 'trap "" TERM; exec sleep 600'
id=$(alice flux submit -N3 true)
gets "$id" clean
eventually is 1 housekept
is 2 owner flux resource list -s free -no '{nnodes}'
waiting=$(alice flux submit -N3 true)
if is_daybook; then
  eventually says 'housekeeping holds hc1' alice daybook why "$waiting"
  echo "and it is followed across a restart of the daemon"
  kill_on_rank_0 'serve --attach'
  eventually is 1 housekept
  is 1 root hc1 pgrep -cf '^sleep 600'
fi
is SCHED field state "$waiting"

echo "it can be killed, though it is root's"
unhook hc1 housekeeping
# Flux's own job manager leaves it to the administrator to ask the IMP for KILL in this way.
owner flux housekeeping kill --all --signal="$(is_daybook && echo 9 || echo 10)"
gets "$waiting" clean
is 0 eval "root hc1 pgrep -cf '^sleep 600' || :"

echo "cancelling a job ends its prolog, drains nothing, and still runs its epilog"
hook hc2 prolog 'touch /run/begun; exec sleep 600'
id=$(alice flux submit -q debug true)
eventually root hc2 test -e /run/begun
alice flux cancel "$id"
gets "$id" clean
says 'epilog-finish' events "$id"
is '' drained

echo "a prolog that fails drains its node, in words that scripts know"
hook hc2 prolog 'echo no disk >&2; exit 3'
id=$(alice flux submit -q debug true)
says 'prolog exited with code=3 on hc2' owner flux job wait-event "$id" exception
eventually says 'prolog failed for job' owner flux resource drain -no '{reason}'
says 'prolog: hc2 (rank 2): stderr: no disk' owner flux dmesg
unhook hc2 prolog
owner flux resource undrain 2

echo "a script has the broker's environment"
reconfigure 's/^prolog.per-rank = true/prolog = { per-rank = true, command = ["flux", "getattr", "rank"] }/' </dev/null
alice flux run -q debug true
says 'prolog: hc2 (rank 2): stdout: 2' owner flux dmesg

echo "a shutdown skips the epilog"
id=$(alice flux submit --wait-event=start sleep 600)
site down
boot "$1"
is CANCELED field result "$id"
[[ $(events "$id") != *epilog* ]]
