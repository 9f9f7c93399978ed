# shellcheck shell=bash
# Lost hosts and reloaded modules, under either job manager; then the faults of Daybook's own parts.
source "$(dirname "$0")/site.sh"
boot "$1"

echo "a host that is halted under a job is in service again when it is back"
id=$(alice flux submit -N3 --wait-event=start sleep 600)
site halt hc2
gets "$id" clean
site boot hc2
eventually is_idle
is '' drained

echo "the resource module can be reloaded"
id=$(alice flux submit --wait-event=start sleep 600)
is_daybook || owner flux module remove sched-simple
owner flux module reload resource
is_daybook || owner flux module load sched-simple
alice flux run -q debug true
alice flux cancel "$id"
gets "$id" clean

echo "job-list can be reloaded, and a client that leaves ends its stream"
watchers() { owner flux module stats --parse stats_watchers job-list; }
alice flux python -c 'import flux, flux.constants as c
flux.Flux().rpc("job-list.job-stats", {}, flags=c.FLUX_RPC_STREAMING).get()'
eventually is 0 watchers
owner flux module reload job-list
eventually is CANCELED field result "$id"

echo "with bgexec, jobs run on through a reload of job-exec"
reconfigure 's/^exec.imp = .*/&\nexec.method = "bgexec"/' </dev/null
owner flux module reload job-exec
ends=$(alice flux submit --requires=rank:1 --wait-event=start sh -c 'until [ -e go ]; do sleep 0.1; done; exit 3')
stays=$(alice flux submit --wait-event=start sleep 600)
for id in "$ends" "$stays"; do gets --path=guest.exec.eventlog "$id" shell.start; done
owner flux module reload job-exec
for id in "$ends" "$stays"; do gets --path=guest.exec.eventlog "$id" reattach; done
is RUN field state "$ends"
alice touch go
gets -m status=768 "$ends" finish
alice flux cancel "$stays"
gets "$stays" clean
reconfigure </dev/null

echo "kill -9 of rank 0's broker fails the running job, and drains nothing"
id=$(alice flux submit -N3 --wait-event=start sleep 600)
owner flux kvs sync
root hc0 pkill -9 flux-broker
for host in hc1 hc2; do site halt $host; done
site broker hc0
eventually is INACTIVE field state "$id"
for host in hc1 hc2; do site boot $host; done
owner flux queue start --all
eventually is_idle
is '' drained
is_daybook || exit 0

for victims in 'serve --attach' 'Relay' 'serve --attach|Relay'; do
  echo "after kill -9 of $victims, Daybook is restarted and no client hangs"
  owner rm -f go
  id=$(owner flux submit --flags=waitable --requires=rank:0 sh -c 'until [ -e go ]; do sleep 0.1; done; exit 3')
  gets "$id" start
  # The second answer shows that the job manager has the first request.
  owner flux python -uc 'import sys, flux, flux.job as job
h = flux.Flux()
result = job.wait_async(h, job.JobID(sys.argv[1]))
h.rpc("job-manager.getinfo").get()
print("waiting")
print(result.get_status().errstr)' "$id" >waiter &
  eventually says waiting cat waiter
  kill_on_rank_0 "$victims"
  owner touch go
  wait $!
  says 'exit code 3' cat waiter
  eventually is FAILED field result "$id"
  alice flux run true
done
