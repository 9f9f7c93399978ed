package dev.daybook.backend.standalone.process;

import dev.daybook.backend.host.SystemTools;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.StandardOpenOption;

/** The supervisor that has claimed a job, and the orders that it takes. */
record JobSupervisor(Spool spool, ProcessIdentity process) {
  static final int KILL = 9;
  static final int CONT = 18;
  private static final int TERM = 15;
  private static final int STOP = 19;

  // The orders that are not a signal's number, as in supervise.c.
  private static final int TERMINATE = 65;
  private static final int SUSPEND = 66;
  private static final int READ_INPUT = 67;

  void signal(int signal) throws IOException {
    if (!order(spool, signal)) {
      signalDirectly(signal);
    }
  }

  /** Sends TERM, and lets the tasks' children outlive them until they are sent KILL. */
  void terminate() throws IOException {
    if (!order(spool, TERMINATE)) {
      signalDirectly(TERM);
      signalDirectly(CONT);
    }
  }

  /**
   * Sends STOP to whatever still runs. True if all is stopped; otherwise the answer comes as news.
   */
  boolean suspend() throws IOException {
    return !order(spool, SUSPEND) && signalDirectly(STOP);
  }

  static void announceInput(Spool spool) throws IOException {
    order(spool, READ_INPUT);
  }

  /**
   * For a supervisor that has gone, and may have left processes. Returns whether there were none.
   */
  boolean killLeftovers() throws IOException {
    return process.isFromAnotherBoot() || signalDirectly(KILL);
  }

  /**
   * Opened for reading too, a FIFO never blocks, and drops the order if its supervisor has gone.
   */
  private static boolean order(Spool spool, int order) throws IOException {
    try (FileChannel control =
        FileChannel.open(spool.control(), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      control.write(ByteBuffer.wrap(new byte[] {(byte) order}));
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  /**
   * Finds the job's processes by their session and their environment. True if none could still run.
   */
  private boolean signalDirectly(int signal) throws IOException {
    String mark =
        LaunchPlan.TMPDIR
            + "="
            + GuestUser.read(spool).map(GuestUser::tmpdir).orElse(spool.tmpdir());
    return SystemTools.succeeds(
        SupervisorProgram.command("signal", signal, process.pid(), process.startTicks(), mark));
  }
}
