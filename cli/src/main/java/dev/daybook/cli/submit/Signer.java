package dev.daybook.cli.submit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.daybook.cli.command.FailureException;
import dev.daybook.cli.command.Invocation;
import dev.daybook.protocol.JobspecEnvelope;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Makes the J of a jobspec. Under Flux a guest's must be signed, which is left to flux-security so
 * that the site's own settings apply. One process signs all of a command's jobs.
 */
final class Signer implements AutoCloseable {
  /** A Flux that was built without flux-security takes unsigned jobs, and is answered with none. */
  private static final String PROGRAM =
      """
      import sys
      try:
          from flux.security import SecurityContext
          sign = SecurityContext().sign_wrap
      except ImportError:
          sign = lambda jobspec: b""
      for line in sys.stdin.buffer:
          print(sign(line.rstrip()).decode(), flush=True)
      """;

  private final Invocation invocation;
  private final long userid;
  private final boolean signs;
  private @Nullable Process flux;

  Signer(Invocation invocation) {
    this.invocation = invocation;
    this.userid = invocation.caller().userid();
    this.signs = invocation.endpoint().needsSignatureOf(userid);
  }

  String wrap(byte[] jobspec) {
    String signed = signs ? sign(jobspec) : "";
    return signed.isEmpty() ? JobspecEnvelope.wrap(jobspec, userid) : signed;
  }

  private String sign(byte[] jobspec) {
    try {
      if (flux == null) {
        ProcessBuilder command =
            new ProcessBuilder("flux", "python", "-c", PROGRAM).directory(new File("/"));
        command.environment().putAll(invocation.caller().environment());
        flux = command.start();
      }
      OutputStream in = flux.getOutputStream();
      in.write(jobspec);
      in.write('\n');
      in.flush();
      String signed = flux.inputReader(UTF_8).readLine();
      if (signed == null) {
        throw new IOException(
            flux.errorReader(UTF_8).lines().reduce("flux python ended", (earlier, later) -> later));
      }
      return signed;
    } catch (IOException e) {
      throw new FailureException("cannot sign the job with flux-security: " + e.getMessage());
    }
  }

  @Override
  public void close() {
    if (flux != null) {
      flux.destroy();
    }
  }
}
