package dev.daybook.bench.table;

/** The rows of the table. */
enum Measure {
  LIVES("Whole lives, on 1,000 nodes", "/s", "100× Flux"),
  SUBMISSIONS("Durable submissions", "/s", "100× Flux"),
  UNLIKE_SUBMISSIONS("The same, when no two ask for the same", "/s", ""),
  ONE_AT_A_TIME("One submission at a time, median", " µs", ""),
  OVER_FLOOR("The same, over a bare fsync and a round trip", "×", "3×"),
  STARTS("Starting 50,000 queued jobs", "/s", "100× Flux"),
  EASY_STARTS("EASY on 10,000 nodes: starts of 16-node jobs", "/s", "100× Flux"),
  EASY_ATTEMPTS("EASY on 10,000 full nodes: attempts, of 100,000 pending", "/s", "100× Flux"),
  RESTART("Restart with 1,000,000 pending, until it schedules", " s", "5 s"),
  LATER_RESTART("The fourth such restart", " s", "5 s"),
  REPLICATED_SUBMISSIONS("Submissions to a group of three", "/s", ""),
  REPLICATED_OVER_ALONE("The same, over one copy", "×", "0.25×"),
  TAKEOVER("Takeover with 100,000 pending, until it schedules", " s", "10 s"),
  HEAP("Heap per pending job", " B", "1,024 B"),
  HEAP_WITH_ENVIRONMENT("The same, each with its own 4 KB environment", " B", "1,024 B"),
  RESIDENT("Resident memory per such job", " B", ""),
  APPENDS("Journal appends in batches of 64", "/s", ""),
  APPENDS_OVER_FILE("The same, over a plain synced file", "×", "0.5×"),

  REPLAY("Events replayed into state", "/s", "2,000,000/s"),
  PAST_INSTANT("The active jobs at an instant of 10,000,000 events, worst of 5", " s", "2 s"),
  DURING_SNAPSHOT(
      "Submit or status during a snapshot of 1,000,000, 99th percentile", " ms", "50 ms"),
  DURING_REPRIORITISING("The same while they are re-prioritised", " ms", "50 ms"),
  REAL_JOBS("Real `true` jobs", "/s", "10× Flux"),
  SUBMIT_COMMAND("One `submit` command", " ms", "under Flux"),
  JOBS_COMMAND("One `jobs` command", " ms", "under Flux");

  final String label;
  final String unit;
  final String target;

  Measure(String label, String unit, String target) {
    this.label = label;
    this.unit = unit;
    this.target = target;
  }

  /** How many times better ours is. */
  double ratio(double ours, double theirs) {
    return unit.equals("/s") ? ours / theirs : theirs / ours;
  }
}
