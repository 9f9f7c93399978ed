package dev.daybook.statemachine.job;

import dev.daybook.statemachine.event.JobEvent;
import dev.daybook.statemachine.format.ResourceSet;
import java.util.ArrayList;
import java.util.List;

/** What a job has of one host. */
public record HostUse(String host, double cores, double gpus) {
  /**
   * Empty until it starts, and if its hosts are not known. Totals that a log does not part are
   * spread evenly.
   */
  public static List<HostUse> of(Job job) {
    List<ResourceSet.Share> shares =
        job.wasAllocated() ? job.grantedResources().shares() : List.of();
    JobEvent.Imported logged = job.imported();
    List<HostUse> uses = new ArrayList<>(shares.size());
    for (ResourceSet.Share share : shares) {
      uses.add(
          logged == null
              ? new HostUse(share.host(), share.cores().size(), share.gpus().size())
              : new HostUse(
                  share.host(),
                  logged.coresByHost().isEmpty()
                      ? (double) logged.cores() / shares.size()
                      : logged.coresByHost().get(uses.size()),
                  (double) logged.gpus() / shares.size()));
    }
    return uses;
  }
}
