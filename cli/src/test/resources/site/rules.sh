# shellcheck shell=bash
# A site's rules, and what its users' scripts meet, are the same under either job manager.
source "$(dirname "$0")/site.sh"
boot "$1"

echo "a guest's job runs between the site's scripts, which the IMP runs as root"
is 'hc0 hc1 hc2' eval 'alice flux run -N3 hostname | sort | xargs'
eventually is_idle
is 'prolog uid=0 epilog uid=0 housekeeping uid=0' eval "cut -d' ' -f1,2 '$HC_DIR/hc2/log/scripts.log' | xargs"

echo "limits hold, and a reload changes them at once"
refuses 'exceeds policy limit of 2h' alice flux submit -t5h true
refuses 'exceeds policy limit of 30m for queue debug' alice flux submit -q debug -t1h true
reconfigure 's/duration = "2h"/duration = "6h"/' 's/nnodes = 8/nnodes = 1/' </dev/null
alice flux run -t5h true
refuses 'exceeds policy limit of 1' alice flux submit -N2 true
edit 's/duration = "2h"/duration = "soon"/' </dev/null
refuses duration owner flux config reload
alice flux run -t5h true

echo "a job that can never fit gets an id, and then an alloc exception"
reconfigure '/^validator/d' </dev/null
id=$(alice flux submit -n30 true)
gets -m type=alloc "$id" exception

echo "a change to every queue needs --all"
refuses 'all' owner flux queue disable -m x
refuses 'Use --all' owner flux python -c \
  'import flux; flux.Flux().rpc("job-manager.queue-enable", {"enable": False, "reason": "x", "all": False}).get()'

echo "a job moves to a queue that requires other properties"
id=$(alice flux submit --urgency=hold hostname)
alice flux update "$id" queue=debug
alice flux job urgency "$id" default
is hc2 alice flux job attach "$id"

echo "a consumer that resumes after release gets free and clean"
gets "$id" clean
says 'free clean' owner flux python -c '
import sys, flux, flux.job as job
h, id = flux.Flux(), job.JobID(sys.argv[1])
consumer = job.JournalConsumer(h, since=job.event_wait(h, id, "release").timestamp).start()
names = []
while "clean" not in names:
    event = consumer.poll(10)
    names += [event.name] if event.jobid == id else []
print(*names)' "$id"

echo "a dependency is described as it was typed"
first=$(alice env LC_ALL=C flux submit --urgency=hold true)
second=$(alice env LC_ALL=C flux submit --dependency="afterok:$first" true)
gets -m "description=after-success=$first" "$second" dependency-add

echo "the job manager lists its jobs, gives their attributes, and takes an event"
says '"urgency":0' owner flux python -c \
  'import flux; print(flux.Flux().rpc("job-manager.list", {"max_entries": 0}).get_str())'
says '"tasks"' alice flux python -c 'import sys, flux, flux.job as job
print(flux.Flux().rpc("job-manager.getattr", {"id": job.JobID(sys.argv[1]), "attrs": ["jobspec"]}).get_str())' "$first"
owner flux post-job-event "$first" ticket number=7
gets -m number=7 "$first" ticket
refuses 'guests can only raise exceptions on their own jobs' bob flux cancel "$first"

echo "job-exec's simulations are its own, and are not for guests"
id=$(owner flux submit -S exec.test.mock_exception=run true)
says 'mock run exception' owner flux job wait-event "$id" exception
id=$(alice flux submit -S exec.test.run_duration=1s true)
says 'guests may not use test' owner flux job wait-event "$id" exception

echo "a jobspec that job-ingest accepts runs"
is ran alice flux run -S bank=7 -S array=x -S resilient=maybe --job-name="$(printf 'n%.0s' {1..2000})" echo ran

echo "private mode hides jobs from guests, but not from an admin"
reconfigure 's/allow-root-owner = true/&, private-mode = true/' </dev/null
is '' bob flux jobs -A -n
refuses 'not permitted' bob flux module stats job-manager
if is_daybook; then
  is '' bob daybook jobs -A --json
  refuses 'unknown job' bob daybook priority "$first"
fi
reconfigure 's/allow-root-owner = true/&, private-mode = true, roles.admin.users = ["hcbob"]/' </dev/null
says hcalice bob flux jobs -A
says active_jobs bob flux module stats job-manager
! is_daybook || says hcalice bob daybook jobs -A
alice flux cancel "$first"

echo "a virtual queue has its parent's nodes and limits, and stops with it"
reconfigure <<<'[queues.quick]
parent = "debug"'
says 'stopped' owner flux queue status quick
owner flux queue start quick
refuses 'limit of 30m for queue quick' alice flux submit -q quick -t1h true
owner flux queue stop debug
id=$(alice flux submit -q quick --wait-event=priority hostname)
says "parent queue 'debug' is stopped" owner flux queue status quick
is SCHED field state "$id"
owner flux queue start debug
is hc2 alice flux job attach "$id"

echo "submit-hold.so holds each job, and stop-queues-on-restart stops each queue"
edit 's/{ load = "perilog.so" }/&, { load = "submit-hold.so" }/' 's/^inactive-age-limit.*/stop-queues-on-restart = true/' </dev/null
site down
boot "$1"
says 'Automatically stopped due to restart' owner flux queue status batch
owner flux queue start --all
id=$(alice flux submit true)
gets -m urgency=0 "$id" urgency

if is_daybook; then
  echo "a plugin that Daybook does not have is refused by name, and so is a reload that fails jobs"
  edit 's/perilog.so/mf_priority.so/' </dev/null
  refuses mf_priority.so owner flux config reload
  says daybook.priority.banks cat refusal
  id=$(alice flux submit --urgency=hold -N2 true)
  edit '/^\[queues.batch/,+1s/batch"/debug"/' </dev/null
  refuses 'would fail 1 job' owner flux config reload
  is '["batch"]' owner flux config get queues.batch.requires
  owner daybook reload --force
  alice flux job urgency "$id" default
  gets -m type=alloc "$id" exception
fi
