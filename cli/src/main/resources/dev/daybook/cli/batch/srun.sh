#!/bin/sh
# Stands in for Slurm's srun in a batch script: it starts the job's tasks, or some of them.
tasks='' nodes='' cores=${SLURM_CPUS_PER_TASK-}
while [ $# -gt 0 ]; do
  case $1 in
    -n | --ntasks) tasks=$2 && shift ;;
    -N | --nodes) nodes=$2 && shift ;;
    -c | --cpus-per-task) cores=$2 && shift ;;
    --ntasks=*) tasks=${1#*=} ;;
    --nodes=*) nodes=${1#*=} ;;
    --cpus-per-task=*) cores=${1#*=} ;;
    -n*) tasks=${1#-n} ;;
    -N*) nodes=${1#-N} ;;
    -c*) cores=${1#-c} ;;
    -u | --unbuffered) ;;
    -*) echo "srun: Daybook's srun takes only -n, -N, -c and -u, not $1" >&2 && exit 2 ;;
    *) break ;;
  esac
  shift
done
tasks=${tasks:-${nodes:-$SLURM_NTASKS}}
case $tasks in
  '' | *[!0-9]* | 0) echo "srun: expected a number of tasks, not $tasks" >&2 && exit 2 ;;
esac
export SLURM_NTASKS="$tasks" SLURM_NPROCS="$tasks"

if [ "${DAYBOOK_SRUN-}" = flux ]; then
  # shellcheck disable=SC2016 # Each task expands these.
  exec flux run -n "$tasks" ${nodes:+-N "$nodes"} ${cores:+-c "$cores"} \
    sh -c 'SLURM_PROCID=$FLUX_TASK_RANK SLURM_LOCALID=$FLUX_TASK_LOCAL_ID exec "$@"' srun "$@"
fi

# The first task gets the input, which a shell would not give to a command in the background.
exec 3<&0
rank=0 pids=''
while [ "$rank" -lt "$tasks" ]; do
  SLURM_PROCID=$rank SLURM_LOCALID=$rank "$@" <&3 3<&- &
  pids="$pids $!" rank=$((rank + 1))
  exec 3</dev/null
done
worst=0
for pid in $pids; do
  wait "$pid"
  code=$?
  [ "$code" -le "$worst" ] || worst=$code
done
exit "$worst"
