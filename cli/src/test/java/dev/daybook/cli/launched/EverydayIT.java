package dev.daybook.cli.launched;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.daybook.statemachine.format.Json;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Batch scripts, arrays, logs and terminals, as a user meets them. */
@Timeout(120)
class EverydayIT {
  @RegisterExtension final RealBackend backend = new RealBackend();

  /** Runs commands in bash, with {@code daybook} on PATH, and stops at the first that fails. */
  private Launched shell(String commands) throws IOException {
    return backend.launch(
        "bash", "-ec", "PATH=$0:$PATH\n" + commands, RealBackend.LAUNCHER.getParent().toString());
  }

  @Test
  void aSlurmScriptIsCopiedRunsOnceAndCanStartItsTasks() throws Exception {
    backend.start();
    Files.writeString(
        backend.file("job.sh"),
"""
#!/bin/bash
#SBATCH --job-name=steps --partition=general
#SBATCH --nodes=2 --ntasks-per-node=2 --time=00:05:00
echo "$SLURM_JOB_NAME $SLURM_NTASKS $SLURM_JOB_NUM_NODES $1"
srun sh -c 'echo task $SLURM_PROCID' | sort
""");

    Launched session =
        shell(
"""
daybook batch --urgency hold job.sh 'an argument' >/dev/null
daybook submit --dry-run ./job.sh >/dev/null
echo 'exit 9' >job.sh
daybook urgency last default
daybook logs -f last
cat daybook-*.out | wc -l
rm daybook-*.out
daybook logs last || echo "exit $?"
""");

    assertThat(session.result())
        .isEqualTo("steps 4 2 an argument\ntask 0\ntask 1\ntask 2\ntask 3\n5\nexit 1\n");
    assertThat(session.err())
        .contains("no named queues", "use daybook batch ./job.sh", "which is gone");
  }

  @Test
  void anArrayIsThrottledListedAwaitedAndResubmittedAsOneThing() throws Exception {
    backend.start();

    Launched session =
        shell(
"""
first=$(daybook submit --cc 1-5%2 sh -c 'touch began-{cc}; until [ -e go ]; do sleep 0.02; done; [ {cc} != 3 ] || [ -e mended ]' | head -1)
until [ -e began-1 ] && [ -e began-2 ]; do sleep 0.02; done
daybook jobs -o state,info
daybook why last | grep -o 'its array may have 2' | head -1
after=$(daybook submit --dependency "afterany:array:$first" true)
touch go
daybook wait "array:$first" || echo "exit $?"
daybook wait "$after"
touch mended
daybook resubmit --failed "array:$first" | wc -l
daybook wait array:last
daybook jobs --watch -o index,state last
daybook submit --cc 1-20%1 sleep 600 >/dev/null
daybook cancel array:last
daybook wait array:last || :
daybook replay jobs -f canceled -o info
""");

    assertThat(session.result().lines().map(line -> line.strip().replaceAll(" +", " ")))
        .containsExactly(
            "STATE INFO",
            "RUN 3 pending, 2 running",
            "its array may have 2",
            "exit 1",
            "1",
            "",
            "INDEX STATE",
            "3 COMPLETED",
            "INFO",
            "20 canceled");
  }

  @Test
  void anArrayStoresItsEnvironmentOnceAndEachJobGetsItsIndex() throws Exception {
    backend.start();

    Launched session =
        shell(
"""
daybook run --env=MARK=in-every-job --cc 7-9 printenv FLUX_JOB_CC
grep -rao in-every-job state/blobs | wc -l
""");

    assertThat(session.result()).isEqualTo("7\n8\n9\n1\n");
  }

  @Test
  void aJobHasItsSubmittersLimitsIsWarnedOfItsEndAndIsMeasured() throws Exception {
    backend.start();

    Launched session =
        shell(
"""
(umask 077; ulimit -Ss 4096; ulimit -Sn 300; daybook run bash -c 'umask; ulimit -s; ulimit -n')
daybook run -t 1h --signal USR2@3599s bash -c 'trap "echo warned; exit" USR2; sleep 600 & wait'
daybook jobs --json last >job.json
daybook replay jobs --csv >jobs.csv
daybook logs last
daybook logs --remove last
daybook logs last
""");

    assertThat(session.result()).isEqualTo("0077\n4096\n300\nwarned\nwarned\n");
    assertThat(session.err()).contains("output was removed");
    long peak =
        Json.parse(Files.readString(backend.file("job.json"))).at("/usage/max_rss_bytes").asLong();
    assertThat(peak).isPositive();
    assertThat(backend.file("jobs.csv"))
        .content()
        .contains("cpu_seconds,max_rss_bytes", "," + peak + ",");
  }

  @Test
  void logsShowsWhatARunningJobHasWrittenSoFar() throws Exception {
    backend.start();

    Launched session =
        shell(
"""
daybook submit sh -c 'echo so far; sleep 600' >/dev/null
until daybook logs last | grep 'so far'; do :; done
""");

    assertThat(session.result()).isEqualTo("so far\n");
  }

  @Test
  void runGivesAJobATerminalAndItsKeys() throws Exception {
    backend.start();

    Launched session =
        shell(
            "echo typed | daybook run --pty sh -c 'read -r word; test -t 0 && echo \"$word at $(stty size)\"; exit 4'");

    assertThat(session.exitCode()).as(session.err()).isEqualTo(4);
    assertThat(session.out()).endsWith("typed at 24 80\r\n");
  }

  @Test
  void runTellsATerminalThatItsJobIsWaitingAndErasesThatWhenItStarts() throws Exception {
    assumeTrue(Programs.isOnPath("script"), "script is not on PATH");
    backend.start();

    Launched session =
        shell("script -qec 'daybook run --urgency hold echo begun' /dev/null </dev/null");
    session.awaitOutput("waiting to start; see daybook why ");
    backend.daybook("urgency", "last", "default").result();

    assertThat(session.result()).endsWith("\r\033[Kbegun\r\n");
  }

  @Test
  void theExampleMailsAUserWhoseJobHasEnded() throws Exception {
    assumeTrue(Programs.isOnPath("python3"), "python3 is not on PATH");
    backend.start();

    Launched session =
        shell(
"""
printf '#!/bin/sh\\ncat\\n' >sendmail; chmod +x sendmail
daybook run --job-name solve false || :
daybook tail --event clean | PATH=$PWD:$PATH "$0/../examples/mail-on-end.py"
""");

    assertThat(session.result())
        .contains("To: " + System.getProperty("user.name"), "failed", "name: solve");
  }
}
