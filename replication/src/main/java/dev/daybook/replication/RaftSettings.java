package dev.daybook.replication;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.client.RaftClientConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where Daybook departs from Ratis's defaults. */
final class RaftSettings {
  /** Ratis trims its log by whole files, so they are small. */
  static final int LOG_FILE_BYTES = 1 << 20;

  /** Above the largest batch, which is a nearly full one and then the largest record. */
  static final SizeInBytes MAX_ENTRY = SizeInBytes.valueOf("6MB");

  private static final TimeDuration REQUEST_TIMEOUT = TimeDuration.valueOf(3, TimeUnit.SECONDS);

  private RaftSettings() {}

  static RaftProperties forClient() {
    RaftProperties properties = new RaftProperties();
    RaftClientConfigKeys.Rpc.setRequestTimeout(properties, REQUEST_TIMEOUT);
    return properties;
  }

  static RaftProperties forServer(MemberAddress self, Path storage) {
    RaftProperties properties = forClient();
    GrpcConfigKeys.Server.setHost(properties, self.host());
    GrpcConfigKeys.Server.setPort(properties, self.port());
    RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));

    // A collection of garbage, or a busy login node, must not cause an election.
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(1000));
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(1500));
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMin(properties, millis(200));
    RaftServerConfigKeys.Rpc.setFirstElectionTimeoutMax(properties, millis(500));
    RaftServerConfigKeys.Rpc.setRequestTimeout(properties, REQUEST_TIMEOUT);
    // A leader that lost its majority may be the only one that can be elected when it returns.
    RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(1000));
    // A member that was stopped for a while goes on by itself.
    RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(36_500, TimeUnit.DAYS));
    RaftServerConfigKeys.setStagingTimeout(properties, millis(10_000));
    // A member that comes back is found within a second, however long it was away.
    RaftServerConfigKeys.Log.Appender.setRetryPolicy(
        properties, "10ms,5, 500ms," + Integer.MAX_VALUE);

    RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
    RaftServerConfigKeys.Read.setTimeout(properties, millis(2000));
    // A proposal that is sent twice is harmless, so replies need not be kept.
    RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(5000));

    RaftServerConfigKeys.Log.Appender.setBufferByteLimit(properties, MAX_ENTRY);
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    // These entries would cost a second sync for each commit.
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
    RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(LOG_FILE_BYTES));
    RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(LOG_FILE_BYTES));
    // The log is trimmed though a member is away, or it would grow for as long as one is.
    RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
    RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
    RaftServerConfigKeys.Snapshot.setCreationGap(properties, 1);
    RaftServerConfigKeys.Snapshot.setRetentionFileNum(properties, 2);
    return properties;
  }

  private static TimeDuration millis(long count) {
    return TimeDuration.valueOf(count, TimeUnit.MILLISECONDS);
  }
}
