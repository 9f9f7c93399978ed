# shellcheck shell=bash
# What only Daybook has: its commands for guests on any node, and suspension.
source "$(dirname "$0")/site.sh"
boot daybook

echo "a guest's commands go through the local broker"
is hcalice alice daybook run id -un
is typed alice daybook run cat <<<typed
is 3 eval 'bob daybook submit --cc=1-3 true | wc -l'
id=$(alice env -u FLUX_URI daybook submit --urgency=hold true)
says "$id" alice daybook jobs
says 'held by user' alice daybook why last
says submit alice daybook eventlog "$id"
says ready alice daybook status
says hc2 alice daybook resource list
says debug alice daybook queue status
refuses 'guests can only' bob daybook cancel "$id"
refuses 'owner credentials' bob daybook resource drain hc0
alice daybook update "$id" duration=5m
alice daybook urgency "$id" default
alice daybook wait "$id"
root hc2 daybook resource drain hc1 fan
is 1 drained
root hc2 daybook resource undrain hc1
[[ $(<"$HC_DIR/hc0/lib/flux/daybook.log") != *chmod* ]]

echo "without the helper, a guest's batch job that cannot be suspended goes on"
# shellcheck disable=SC2119 # It only adds.
reconfigure <<<'[daybook.queues]
batch.preempt-mode = "suspend"
debug.tier = 1'
batch() {
  alice rm -f pid finish
  alice flux batch -N1 -x -t10m --requires=host:hc2 --wrap \
    flux run sh -c "'echo \$\$ >pid; until [ -e finish ]; do sleep 0.1; done'"
  eventually alice test -s pid >&2
}
victim=$(batch)
urgent=$(bob flux submit -q debug true)
gets -m type=suspend "$victim" exception
alice touch finish
alice flux job status "$victim"
bob flux job status "$urgent"

echo "with it, all of the job is stopped, and then goes on"
root hc2 install "$DAYBOOK_HOME/libexec/daybook-signal" /run/
victim=$(batch)
is T bob flux run -q debug cut -d' ' -f3 "/proc/$(alice cat pid)/stat"
alice touch finish
alice flux job status "$victim"
[[ $(events "$victim") == *suspend*resume* ]]
