# shellcheck shell=bash
# A site goes from Flux's job manager to Daybook, back, and to Daybook again, with its queue full.
source "$(dirname "$0")/site.sh"

# Each run of such a job adds a line to a file of its name.
counted() { alice env WORD="$1" flux submit "${@:2}" sh -c 'echo ran >>$WORD'; }
switch_to() { site down && boot "$1"; }

boot stock
old=$(alice flux submit echo from before)
gets "$old" clean
eventlog=$(owner flux job eventlog "$old")
owner flux queue stop batch
owner flux queue disable -m closed debug
pending=$(counted pending)
held=$(counted held --urgency=hold)
dependent=$(counted dependent --dependency="afterok:$held")

echo "the first start takes over the history, the queue and the queues' states"
switch_to daybook
is COMPLETED field result "$old"
is 'from before' alice flux job attach "$old"
is "$eventlog" owner flux job eventlog "$old"
says "$old" alice daybook jobs -a
says 'is stopped' owner flux queue status batch
says 'disabled: closed' owner flux queue status debug
is DEPEND field state "$dependent"
owner flux queue start batch
alice flux job status "$pending"
owner flux queue stop batch
owner flux queue enable debug
runs=$(counted runs)
cancelled=$(counted cancelled --urgency=hold)
purged=$(counted purged)

echo "Flux's job manager goes on from there"
switch_to stock
says 'is stopped' owner flux queue status batch
says 'submission is enabled' owner flux queue status debug
is COMPLETED field result "$pending"
alice flux cancel "$cancelled"
owner flux queue start batch
alice flux job status "$runs" "$purged"
owner flux job purge --force "$purged" "$old"
new=$(counted new --urgency=hold)

echo "and Daybook takes over what happened meanwhile"
switch_to daybook
is COMPLETED field result "$runs"
is CANCELED field result "$cancelled"
for id in "$purged" "$old"; do refuses 'unknown job' alice daybook priority "$id"; done
for id in "$held" "$new"; do alice flux job urgency "$id" default; done
alice flux job status "$held" "$dependent" "$new"
owner flux queue drain
for name in pending held dependent runs purged new; do is ran alice cat $name; done
alice test ! -e cancelled
owner daybook journal verify --state /var/lib/flux/daybook
