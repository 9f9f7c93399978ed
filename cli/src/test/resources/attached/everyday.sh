# shellcheck shell=bash
set -eux

# Usage is the sum of every shell's, and the plugin passes on the umask.
echo "plugin.load { file = '$(dirname "$(command -v daybook)")/../cli/target/lib/daybook-usage.so' }" >usage.lua
hold='umask; head -c 60M /dev/zero | tail -n 1 >/dev/null'
test "$(umask 077 && daybook run -N2 -S "shell.options.userrc=$PWD/usage.lua" sh -c "$hold")" = $'0077\n0077'
daybook jobs --json last | flux python -c '
import json, sys
usage = json.load(sys.stdin)["usage"]
assert usage["cpu_seconds"] > 0 and 120 << 20 < usage["max_rss_bytes"] < 200 << 20, usage'

# A script runs once, in an instance of its own, on every node of which it can start tasks.
cat >job.sh <<'SCRIPT'
#!/bin/sh
#SBATCH -N2 --ntasks-per-node=1 -o out-%x
echo "once, on $SLURM_JOB_NUM_NODES"
srun sh -c 'echo "task $SLURM_PROCID"' | sort
exit 3
SCRIPT
daybook batch job.sh
daybook wait last || test $? = 3
test "$(daybook logs last | grep -v broker.err)" = $'once, on 2\ntask 0\ntask 1'

daybook submit --cc 1-3%1 sh -c 'echo {cc}; test {cc} != 2 || test -e mended'
daybook wait array:last || test $? = 1
test "$(daybook logs array:last)" = $'1\n2\n3'
touch mended
test "$(daybook logs -f "$(daybook resubmit --failed array:last)")" = 2
daybook wait last

# shellcheck disable=SC2016 # The job expands it.
echo typed | daybook run --pty sh -c 'read -r word; test -t 0 && echo "got $word"' | grep 'got typed'
