#!/bin/bash
# Kills a backend in the middle of a workflow, and shows that nothing is lost: the running job goes
# on, the waiting one follows it, and the journal can show the queue as it was before the crash.
set -euo pipefail

PATH=$(dirname "$(readlink -f "$0")")/../bin:$PATH
scratch=$(mktemp -d)
export DAYBOOK_STATE=$scratch/state
backend=

step() { printf '\n== %s\n' "$*"; }

# Prints a command, then runs it.
show() {
  printf '$ %s\n' "$*"
  "$@"
}

start_backend() {
  rm -f serve.out && mkfifo serve.out
  daybook serve --config cluster.toml >serve.out &
  backend=$!
  read -r ready <serve.out
  echo "$ready"
}

# Jobs outlive the backend, but ours end once the scratch directory is gone.
clean_up() {
  if [[ -n $backend ]]; then
    kill "$backend" 2>/dev/null && wait "$backend" || true
  fi
  rm -rf "$scratch"
}
trap clean_up EXIT
cd "$scratch"

step "Start a backend with four nodes, all played by this host"
cat >cluster.toml <<'TOML'
[[resource.config]]
hosts = "node[0-3]"
cores = "0-3"
TOML
start_backend

step "Submit a workflow (prepare, solve, report) and a job that needs every node"
touch keep-solving
prepare=$(daybook submit --job-name prepare sh -c 'seq 100 >numbers')
solve=$(daybook submit --job-name solve -N 1 --dependency "afterok:$prepare" sh -c '
  touch solving
  while [ -e keep-solving ]; do sleep 0.1; done
  echo $(($(paste -s -d + numbers))) >sum')
report=$(daybook submit --job-name report --dependency "afterok:$solve" --output report.txt \
  sh -c 'echo "The sum is $(cat sum)."')
timeout 60 sh -c 'until [ -e solving ]; do sleep 0.1; done'
wide=$(daybook submit --job-name wide -N 4 true)
show daybook jobs -a

step "Remove a node for good: the wide job can never fit now, so it fails at once"
show daybook resource shrink node3 retired
show daybook wait "$wide" || true

step "Kill the backend with -9 while solve is running"
before_crash=$(date +%s.%6N)
kill -9 "$backend"
wait "$backend" 2>/dev/null || true
backend=

step "Start it again: it finds solve still running, and the workflow completes"
start_backend
rm keep-solving
show daybook wait "$report"
show cat report.txt
show daybook jobs -a

step "Replay the journal to the instant before the crash"
show daybook replay jobs --at "$before_crash"
show daybook replay resources --at "$before_crash"
