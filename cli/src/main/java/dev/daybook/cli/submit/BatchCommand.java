package dev.daybook.cli.submit;

import static dev.daybook.cli.submit.AttributeOptions.child;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.cli.batch.BatchScript;
import dev.daybook.cli.batch.BatchVariables;
import dev.daybook.cli.batch.Dialect;
import dev.daybook.cli.batch.Directive;
import dev.daybook.cli.batch.Translation;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.TakesCommand;
import dev.daybook.cli.command.UsageException;
import dev.daybook.statemachine.format.FormatException;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** {@code daybook batch}. */
@Command(
    description =
        "Submit a copy of a script, to run once. It reads #flux:, #SBATCH and #PBS directives, which options override.",
    footer = {
      "  daybook batch solve.sh input.dat",
      "  daybook batch -t 2h --cc 1-100%%10 sweep.sh"
    })
public final class BatchCommand implements TakesCommand {
  private static final String DEFAULT_OUTPUT = "daybook-{{id}}.out";
  private static final int EXECUTABLE_FILE = 0100700;

  /** Directives come first, so a program that is only being looked at is not read whole. */
  private static final int PEEK_BYTES = 16 << 10;

  @Mixin JobOptions typed = new JobOptions();
  @Mixin JsonOption json = new JsonOption();
  @Spec @Nullable CommandSpec spec;

  /** Says so if another command is about to run a script without reading its directives. */
  static void pointOut(List<String> command, Invocation invocation) {
    for (String word : command.subList(0, Math.min(2, command.size()))) {
      File file =
          new File(word.startsWith("/") ? word : invocation.caller().directory() + "/" + word);
      try (InputStream in =
          file.isFile() ? new FileInputStream(file) : InputStream.nullInputStream()) {
        byte[] start = in.readNBytes(PEEK_BYTES);
        if (start.length > 0 && start[0] == '#' && BatchScript.hasDirectives(start)) {
          invocation
              .terminal()
              .message(
                  word
                      + " has directives, which this command does not read; use daybook batch "
                      + word);
        }
      } catch (IOException unreadable) {
        // The job will say so, if it matters.
      }
    }
  }

  @Override
  public int run(Invocation invocation) throws IOException {
    if (typed.command.isEmpty() || typed.file != null) {
      throw new UsageException("name a script, and give no --jobspec");
    }
    String name = typed.command.get(0);
    var script = new BatchScript(name, new Placeholders(invocation).file(name));
    Translation translation = script.translate();
    JobOptions job = options(translation);
    translation.notes().forEach(invocation.terminal()::message);
    dropSlurmOrPbsQueue(job, translation, invocation);
    job.attributes.name =
        requireNonNullElse(
            job.attributes.name,
            name.equals("-") ? "batch" : name.substring(name.lastIndexOf('/') + 1));
    job.attributes.output = requireNonNullElse(job.attributes.output, DEFAULT_OUTPUT);
    job.command.addAll(List.of("/bin/sh", "{{tmpdir}}/start", translation.dialect().label()));
    job.command.addAll(translation.interpreter());
    job.command.add("{{tmpdir}}/script");
    job.command.addAll(typed.command.subList(1, typed.command.size()));

    var submitter = new Submitter(job, invocation);
    Optional<BatchVariables.Array> array =
        submitter.array().map(members -> new BatchVariables.Array(members.id(), members.indexes()));
    job.attributes.output = withArrayNumbers(job.attributes.output, array);
    job.attributes.error =
        job.attributes.error == null ? null : withArrayNumbers(job.attributes.error, array);
    Map<String, byte[]> files = script.files(translation.dialect());
    var variables =
        new BatchVariables(
            translation,
            typed.resources.tasks == null && typed.resources.cores == null,
            array,
            invocation.caller().directory());
    job.finish =
        jobspec ->
            finish(
                child(jobspec, "attributes", "system"),
                files,
                variables.of(jobspec, job.attributes.directory != null));
    if (job.dryRun) {
      submitter.print();
    } else {
      submitter.submit(new IdPrinter(invocation.terminal(), json.isSet()));
    }
    return 0;
  }

  /** Outside an array, Slurm gives the job's id and the number that it writes for no index. */
  private static String withArrayNumbers(String file, Optional<BatchVariables.Array> array) {
    return file.replace(
            Translation.ARRAY_NUMBER, array.map(BatchVariables.Array::number).orElse("{{id.dec}}"))
        .replace(Translation.ARRAY_INDEX, array.isPresent() ? "{cc}" : "4294967294");
  }

  /** The directives' options, and over them those that were typed. */
  private JobOptions options(Translation translation) {
    var job = new JobOptions();
    CommandLine parser =
        new CommandLine(job)
            .setOverwrittenOptionsAllowed(true)
            .setExpandAtFiles(false)
            .setAllowOptionsAsOptionParameters(true);
    List<String> words = new ArrayList<>();
    for (Directive directive : translation.options()) {
      try {
        parser.parseArgs(directive.words().toArray(String[]::new));
      } catch (CommandLine.ParameterException e) {
        throw directive.refusal(String.valueOf(e.getMessage()));
      }
      if (!job.command.isEmpty() || job.file != null) {
        throw directive.refusal("expected only options for the job");
      }
      words.addAll(directive.words());
    }
    for (OptionSpec option :
        requireNonNull(spec).commandLine().getParseResult().matchedOptionsSet()) {
      if (parser.getCommandSpec().findOption(option.longestName()) != null) {
        option
            .originalStringValues()
            .forEach(
                value ->
                    words.add(
                        option.longestName() + (option.arity().max() == 0 ? "" : "=" + value)));
      }
    }
    parser.parseArgs(words.toArray(String[]::new));
    return job;
  }

  /**
   * Such a script nearly always names a queue, and where there are none to choose from, it changes
   * nothing.
   */
  private void dropSlurmOrPbsQueue(JobOptions job, Translation translation, Invocation invocation) {
    if (translation.dialect() != Dialect.FLUX
        && job.attributes.queue != null
        && typed.attributes.queue == null
        && !job.dryRun
        && invocation.client().call("job-manager.queue-list", null).path("queues").isEmpty()) {
      invocation
          .terminal()
          .message(
              "there are no named queues here, so the script's "
                  + FormatException.quote(job.attributes.queue)
                  + " is not used");
      job.attributes.queue = null;
    }
  }

  private static void finish(
      ObjectNode system, Map<String, byte[]> files, Map<String, String> variables) {
    files.forEach(
        (path, data) ->
            child(system, "files", path)
                .put("mode", EXECUTABLE_FILE)
                .put("encoding", "base64")
                .put("data", Base64.getEncoder().encodeToString(data)));
    // One task on each node starts the script, or joins the Flux instance that runs it.
    ObjectNode options =
        child(system, "shell", "options").put("mpi", "none").put("exit-timeout", "none");
    child(options, "per-resource").put("type", "node");
    ObjectNode environment =
        child(system, "environment")
            .remove(List.of("FLUX_KVS_NAMESPACE", "FLUX_JOB_CC", "DAYBOOK_SRUN"));
    variables.forEach(
        (name, value) ->
            (value.startsWith("{{") ? child(options, "env-expand") : environment).put(name, value));
  }
}
