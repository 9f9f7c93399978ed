CREATE TABLE jobs (
  id INTEGER PRIMARY KEY,
  jobid TEXT NOT NULL,
  source_id TEXT,
  user TEXT NOT NULL,
  userid INTEGER,
  bank TEXT,
  queue TEXT,
  name TEXT,
  state TEXT NOT NULL,
  result TEXT,
  exit_code INTEGER,
  exception_type TEXT,
  exception_note TEXT,
  nnodes INTEGER,
  ncores INTEGER,
  ngpus INTEGER,
  memory_bytes INTEGER,
  nodelist TEXT,
  duration REAL,
  t_submit REAL NOT NULL,
  t_run REAL,
  t_cleanup REAL,
  t_inactive REAL,
  wait_seconds REAL,
  run_seconds REAL NOT NULL,
  cpu_seconds REAL,
  max_rss_bytes INTEGER,
  array_id TEXT,
  array_index INTEGER,
  requeued_as INTEGER
);

CREATE TABLE allocations (
  job_id INTEGER NOT NULL REFERENCES jobs,
  host TEXT NOT NULL,
  ncores INTEGER,
  ngpus INTEGER,
  core_ids TEXT,
  gpu_ids TEXT,
  PRIMARY KEY (job_id, host)
) WITHOUT ROWID;

CREATE TABLE events (
  job_id INTEGER NOT NULL REFERENCES jobs,
  number INTEGER NOT NULL,
  timestamp REAL NOT NULL,
  name TEXT NOT NULL,
  context TEXT NOT NULL,
  PRIMARY KEY (job_id, number)
) WITHOUT ROWID;

CREATE TABLE node_events (
  timestamp REAL NOT NULL,
  host TEXT NOT NULL,
  name TEXT NOT NULL,
  reason TEXT NOT NULL,
  user TEXT,
  UNIQUE (host, timestamp, name, reason)
);

CREATE TABLE cluster_events (
  timestamp REAL NOT NULL,
  name TEXT NOT NULL,
  context TEXT NOT NULL,
  UNIQUE (timestamp, name, context)
);

CREATE TABLE export (
  source TEXT NOT NULL,
  seq INTEGER NOT NULL,
  seq_time INTEGER NOT NULL
);
