package dev.daybook.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What directives come to, as the jobspec of a dry run shows it. */
class BatchTest extends CommandFixture {
  private Result batch(String script, String... options) {
    input = script;
    List<String> line = new ArrayList<>(List.of("batch", "--dry-run"));
    line.addAll(List.of(options));
    line.add("-");
    return daybook(line);
  }

  private JsonNode jobspec(String script, String... options) {
    Result result = batch(script, options);
    assertThat(result.code()).as(result.err()).isZero();
    return result.jsonLines().get(0);
  }

  private static String script(String directives) {
    return "#!/bin/sh\n" + directives.replace(";", "\n") + "\ntrue\n";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
"""
`#SBATCH -n 4 -c2 --mem-per-cpu=1G` | -n4 -c2 --mem=2G
`#SBATCH --nodes=2;#SBATCH --ntasks-per-node=3 --mem 600` | -N2 -n6 --mem=200
`#SBATCH --ntasks=8 --ntasks-per-node=4` | -N2 -n8
`#SBATCH -N 2-4   # a comment` | -N2 -n2
`#SBATCH -n4 --gres=gpu:1 --mem=4G` | -N1 -n1 -c4 -g1 --mem=4G
`#SBATCH -N2 -n4 --gpus-per-node=2` | -N2 -n4 -g1
`#SBATCH --exclusive` | -N1 -n1 -x
`#SBATCH -t 5:30` | -t330s
`#SBATCH --time=1-12` | -t36h
`##SBATCH -n9;# SBATCH -n8;;#SBATCH -n2` | -n2
`#PBS -l nodes=2:ppn=4,walltime=10:00` | -N2 -n8 -t10m
`#PBS -l select=2:ncpus=8:mpiprocs=2:mem=4gb` | -N2 -n4 -c4 --mem=2G
`#PBS -l ncpus=4 -l mem=1gb` | -c4 --mem=1G
`# flux: -N2 --nslots=4 -c 2;# flux: -t '1h'` | -N2 -n4 -c2 -t1h
`#FLUX: -N1 -x` | -N1 -x
""")
  void directivesAskForWhatTheseOptionsDo(String directives, String options) {
    JsonNode expected = daybook("submit --dry-run " + options + " true").jsonLines().get(0);
    JsonNode actual = jobspec(script(directives));

    assertThat(actual.path("resources")).isEqualTo(expected.path("resources"));
    assertThat(actual.at("/attributes/system/duration").asDouble())
        .isEqualTo(expected.at("/attributes/system/duration").asDouble());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "#SBATCH --licenses=x:1",
        "#SBATCH --gres=gpu:a100:1",
        "#SBATCH -t soon",
        "#SBATCH -o %5a",
        "#SBATCH -d aftercorr:1",
        "#SBATCH -J \"open",
        "#SBATCH -n",
        "#PBS -I",
        "#PBS -l select=1+2",
        "#flux: --conf=x",
        "#flux: word"
      })
  void aDirectiveThatCannotBeHonouredIsRefusedWithItsLine(String directive) {
    Result result = batch(script(directive));

    assertThat(result.code()).isEqualTo(1);
    assertThat(result.err()).contains("line 2: " + directive);
  }

  @Test
  void aDirectiveThatChangesNothingIsNamedAndTheJobGoesAhead() {
    Result result = batch(script("#SBATCH --mail-type=END;#PBS -l nodes=9;date;#SBATCH -n9"));

    assertThat(result.code()).isZero();
    assertThat(result.err())
        .contains(
            "line 2",
            "no mail",
            "pbs directives are not read",
            "line 5",
            "after the first command");
  }

  @Test
  void optionsOverrideDirectivesAndTheVariablesFollow() {
    JsonNode system =
        jobspec(script("#SBATCH -n4 -J old -t 5"), "-n", "2", "--job-name", "new")
            .at("/attributes/system");

    assertThat(system.at("/job/name").asText()).isEqualTo("new");
    assertThat(system.path("duration").asInt()).isEqualTo(300);
    assertThat(system.at("/environment/SLURM_NTASKS").asText()).isEqualTo("2");
  }

  @Test
  void aScriptSavedOnWindowsIsTheSameAsACleanOne() {
    String clean = script("#SBATCH -n4;#SBATCH --job-name=x");

    assertThat(jobspec("\uFEFF" + clean.replace("\n", "\r\n"))).isEqualTo(jobspec(clean));
  }

  @ParameterizedTest
  @ValueSource(strings = {"#SBATCH --no-requeue", "#PBS -r n"})
  void aScriptCanForbidBeingRunAgain(String directive) {
    assertThat(jobspec(script(directive)).at("/attributes/system/requeue").asBoolean(true))
        .isFalse();
  }

  @Test
  void anArraysFileNameServesAJobOutsideAnArrayToo() {
    assertThat(
            jobspec(script("#SBATCH -o %A_%a.out"))
                .at("/attributes/system/shell/options/output")
                .toString())
        .contains("{{id.dec}}_4294967294.out");
  }

  @Test
  void aValueInTripleQuotesSpansDirectives() {
    JsonNode jobspec =
        jobspec(script("#flux: -S user.note=\"\"\";#flux: one;#flux: two;#flux: \"\"\""));

    assertThat(jobspec.at("/attributes/user/note").asText()).isEqualTo("one\ntwo\n");
  }

  @Test
  void anArrayKeepsItsStepsAndItsThrottle() {
    assertThat(batch(script("#SBATCH --array=0-8:4,9%2")).jsonLines())
        .extracting(
            job ->
                job.at("/attributes/system/array/index").asInt()
                    + "/"
                    + job.at("/attributes/system/array/max-running"))
        .containsExactly("0/2", "4/2", "8/2", "9/2");
  }

  @Test
  void eachLineStaysTextWhereverItIsPut() {
    input = "\uFEFFa $HOME {cc}\r\n\r\nb\r\n";

    List<JsonNode> jobs =
        daybook("submit --dry-run --each-line - --env=L={line} echo {cc}:{line}").jsonLines();

    assertThat(jobs)
        .extracting(job -> job.at("/tasks/0/command/1").asText())
        .containsExactly("1:a $HOME {cc}", "2:b");
    assertThat(jobs.get(0).at("/attributes/system/environment/L").asText())
        .isEqualTo("a $HOME {cc}");
    assertThat(daybook("submit --dry-run --each-line - true").err()).contains("put {line}");
  }
}
