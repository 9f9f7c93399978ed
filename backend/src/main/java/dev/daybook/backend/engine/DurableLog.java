package dev.daybook.backend.engine;

import dev.daybook.journal.Journal;
import dev.daybook.replication.MemberStatus;
import dev.daybook.scheduler.port.Log;
import java.util.List;
import java.util.Optional;

/**
 * The engine's log as the daemon drives it, on one disk or on a group of them. The engine's thread
 * alone may call the methods that do not say otherwise.
 */
public interface DurableLog extends Log {
  /** The last record appended, durable or not. Any thread. */
  long lastSeq();

  /** Asks that all so far be made durable, and does not wait. See {@link Engine#lastTicket}. */
  void flush(long ticket);

  /** The last ticket at whose flush the log is known to have been this backend's. Any thread. */
  long confirmed();

  /** This state directory's journal, for its methods that any thread may call. It may lag. */
  Journal journal();

  /** See {@link Journal#shortage}. */
  Optional<String> shortage();

  /** See {@link Journal#roll}. */
  void roll();

  /** See {@link Journal#closeBlobsToSharing}. */
  long closeBlobsToSharing();

  /** The members of its group, if it has one. Any thread. */
  List<MemberStatus> members();
}
