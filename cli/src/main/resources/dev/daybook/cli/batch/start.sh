#!/bin/sh
# Starts a batch script, once, with the variables that are known only now.
# Usage: start flux|slurm|pbs INTERPRETER [OPTION] SCRIPT [ARGUMENT...]
dialect=$1
shift

# Only Flux's job shell sets FLUX_KVS_NAMESPACE. A standalone backend runs every task on this host.
if [ -z "${FLUX_KVS_NAMESPACE-}" ]; then
  [ "$FLUX_TASK_RANK" = 0 ] || exit 0
  nodelist=$(uname -n) hosts=$nodelist nodes=1
elif [ "$dialect" != flux ]; then
  nodelist=$(flux hostlist "${FLUX_JOB_ID:?}") hosts=$(flux hostlist -e "$nodelist") nodes=$FLUX_JOB_NNODES
  export DAYBOOK_SRUN=flux
fi

case $dialect in
  slurm)
    export PATH="$FLUX_JOB_TMPDIR/bin:${PATH-/usr/bin:/bin}" SLURMD_NODENAME="${hosts%% *}"
    export SLURM_JOB_NODELIST="$nodelist" SLURM_NODELIST="$nodelist"
    export SLURM_TASKS_PER_NODE="$(((SLURM_NTASKS + nodes - 1) / nodes))(x$nodes)"
    [ -z "${FLUX_JOB_CC-}" ] || export SLURM_ARRAY_TASK_ID="$FLUX_JOB_CC"
    ;;
  pbs)
    export PBS_NODEFILE="$FLUX_JOB_TMPDIR/nodes"
    for host in $hosts; do
      yes "$host" | head -n "$(((PBS_NP + nodes - 1) / nodes))"
    done >"$PBS_NODEFILE"
    [ -z "${FLUX_JOB_CC-}" ] || export PBS_ARRAY_INDEX="$FLUX_JOB_CC" PBS_ARRAYID="$FLUX_JOB_CC"
    cd "${PBS_O_INITDIR:-${HOME:-.}}" || exit
    ;;
esac

[ -n "${FLUX_KVS_NAMESPACE-}" ] || exec "$@"

# Under Flux the script gets an instance of its own, as it does from flux batch. Its broker must not
# see Slurm's variables: it would take itself for a job of Slurm's, and keep them from the script.
for name in $(env | sed -n 's/^\(SLURM[A-Z_]*\)=.*/\1/p'); do
  set -- "$name=$(printenv "$name")" "$@"
  unset "$name"
done
exec flux broker -- env "$@"
