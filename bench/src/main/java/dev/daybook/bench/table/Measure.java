package dev.daybook.bench.table;

/** The rows of the table. */
enum Measure {
  REAL_ON_BROKERS("Real jobs on three brokers", "/s", "Attached 1.2×"),
  REAL_WITH_SCRIPTS("The same, with a prolog and an epilog", "/s", "Attached 1.2×"),
  REAL_JOBS("Real jobs on one host", "/s", "Standalone 10×"),
  SUBMISSIONS("Submissions", "/s", "Attached 4×, standalone 50×"),
  FIRST_SUBMISSION("The first submission after a start", " ms", "1×"),
  ONE_AT_A_TIME("One submission at a time, median", " ms", "1×"),
  LIVES("Whole lives, simulated", "/s", "Attached 10×"),
  LIST_ALL("Listing 100,000 jobs", " ms", "Attached 5×"),
  LIST_ONE_USER("Listing one user's 1,000 among them", " ms", "Attached 5×"),
  RESIDENT("Resident memory with 100,000 pending", " MB", "Attached 2×"),
  RESTART_PER_JOB("Restart, for each pending job", " µs", "Attached 20×"),
  EASY_STARTS("EASY on 10,000 nodes, mixed sizes: starts", "/s", "Attached 100×"),
  SUBMIT_COMMAND("One submit command", " ms", "Standalone 1×"),
  JOBS_COMMAND("One command that lists jobs", " ms", "Standalone 1×"),
  ARRAY_SUBMISSIONS("Submissions of 1,000,000 like jobs", "/s", ""),
  HEAP("Heap for each of them", " B", "1,024 B"),
  RESTART("Restart after `kill -9`, with them pending", " s", "3 s"),
  DURING_SNAPSHOT("Slowest 1% of requests during a snapshot of them", " ms", "50 ms"),
  DURING_REPRIORITISING("The same while they are re-prioritised", " ms", "25 ms"),
  ARRAY_LIVES("Whole lives of 1,000,000 like jobs", "/s", ""),
  PAST_INSTANT("The active jobs at a past instant of that journal", " s", "2 s"),
  REPLICATED_SUBMISSIONS("Submissions to a group of three", "/s", ""),
  REPLICATED_OVER_ALONE("The same, over one copy", "×", "0.25×"),
  TAKEOVER("Takeover with 100,000 pending", " s", "10 s"),
  APPENDS("Journal appends in batches of 64", "/s", ""),
  APPENDS_OVER_FILE("The same, over a plain synced file", "×", "0.5×"),
  REPLAY("Events replayed into state", "/s", "2,000,000/s"),
  SIMULATE("`replay simulate` of the Curie sample", " s of CPU", "10 s"),
  REPORT("`replay report` of 100,000 jobs on 10,000 nodes", " s of CPU", "10 s"),
  WEB("`web` on that journal, until its first answer", " s", "3 s"),
  SACCT_USAGE("`replay usage` of 1,000,000 jobs from `sacct`", " s", "30 s"),
  SACCT_JOBS("`replay jobs` of those", " s", "30 s"),
  SACCT_EXPORT("`replay export` of those", " s", "30 s"),
  PBS_USAGE("`replay usage` of 1,000,000 records from PBS", " s", "30 s"),
  DUMP_USAGE("`replay usage` of 1,000,000 events in a dump of Flux", " s", "30 s");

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
