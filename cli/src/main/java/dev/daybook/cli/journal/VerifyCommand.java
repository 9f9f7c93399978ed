package dev.daybook.cli.journal;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.daybook.backend.repair.Verification;
import dev.daybook.backend.repair.VerificationResult;
import dev.daybook.cli.command.Invocation;
import dev.daybook.cli.command.JsonOption;
import dev.daybook.cli.command.Subcommand;
import dev.daybook.cli.print.ProgressLine;
import dev.daybook.cli.print.Terminal;
import dev.daybook.journal.StateDirectory;
import dev.daybook.statemachine.format.Json;
import dev.daybook.statemachine.state.StateCodec;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code daybook journal verify}. */
@Command(
    name = "verify",
    description = "Check every record and snapshot, and the blobs of active jobs. It only reads.",
    footer = {"  daybook journal verify", "  daybook journal verify /backup/daybook"})
final class VerifyCommand implements Subcommand {
  @Mixin JsonOption json = new JsonOption();

  @Parameters(
      arity = "0..1",
      paramLabel = "SOURCE",
      description = "A state directory or a backup. Default: that of --state.")
  @Nullable String source;

  @Override
  public int run(Invocation invocation) throws IOException {
    Terminal terminal = invocation.terminal();
    StateDirectory dir = invocation.stateDirectory(source);
    VerificationResult findings;
    try (ProgressLine progress = new ProgressLine(terminal, "record")) {
      findings = Verification.of(dir, progress);
    }
    String digest = findings.state() == null ? null : StateCodec.digest(findings.state());
    if (json.isSet()) {
      terminal.json(toJson(findings, digest));
    } else {
      print(findings, digest, terminal);
    }
    int problems = findings.problems().size();
    if (problems == 0) {
      return 0;
    }
    terminal.message(
        (problems == 1 ? "1 problem" : problems + " problems")
            + "; daybook journal salvage "
            + dir.root()
            + " DEST writes a usable copy");
    return 1;
  }

  private static void print(
      VerificationResult findings, @Nullable String digest, Terminal terminal) {
    findings.problems().forEach(problem -> terminal.line("damage:    " + problem.description()));
    findings.notes().forEach(note -> terminal.line("note:      " + note));
    String range = " (%s to %s)".formatted(findings.firstSeq(), findings.lastSeq());
    terminal.line("records:   " + findings.records() + (findings.records() == 0 ? "" : range));
    terminal.line("snapshots: " + findings.snapshots().size());
    terminal.line("blobs:     " + findings.blobs());
    terminal.line("digest:    " + (digest == null ? "unknown" : digest));
    terminal.line("result:    " + (findings.problems().isEmpty() ? "ok" : "damaged"));
  }

  private static ObjectNode toJson(VerificationResult findings, @Nullable String digest) {
    ObjectNode result =
        Json.object()
            .put("ok", findings.problems().isEmpty())
            .put("first_seq", findings.firstSeq())
            .put("last_seq", findings.lastSeq())
            .put("records", findings.records())
            .put("snapshots", findings.snapshots().size())
            .put("blobs", findings.blobs())
            .put("digest", digest);
    result.set("problems", FindingsJson.problems(findings.problems()));
    result.set("lost", FindingsJson.losses(findings.losses()));
    findings.notes().forEach(result.putArray("notes")::add);
    return result;
  }
}
