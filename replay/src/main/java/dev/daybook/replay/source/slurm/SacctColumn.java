package dev.daybook.replay.source.slurm;

/** The columns that are read, named as sacct names them. */
enum SacctColumn {
  JOB_ID("JobID"),
  JOB_ID_RAW("JobIDRaw"),
  CLUSTER("Cluster"),
  PARTITION("Partition"),
  ACCOUNT("Account"),
  USER("User"),
  UID("UID"),
  SUBMIT("Submit"),
  ELIGIBLE("Eligible"),
  START("Start"),
  END("End"),
  ELAPSED("Elapsed"),
  ELAPSED_RAW("ElapsedRaw"),
  EXIT_CODE("ExitCode"),
  STATE("State"),
  NNODES("NNodes"),
  ALLOC_NODES("AllocNodes"),
  NCPUS("NCPUS"),
  ALLOC_CPUS("AllocCPUS"),
  REQ_CPUS("ReqCPUS"),
  REQ_MEM("ReqMem"),
  REQ_TRES("ReqTRES"),
  ALLOC_TRES("AllocTRES"),
  REQ_GRES("ReqGRES"),
  ALLOC_GRES("AllocGRES"),
  TIMELIMIT("Timelimit"),
  TIMELIMIT_RAW("TimelimitRaw"),
  NODE_LIST("NodeList"),
  JOB_NAME("JobName"),
  PRIORITY("Priority"),
  TOTAL_CPU("TotalCPU"),
  MAX_RSS("MaxRSS");

  final String heading;

  SacctColumn(String heading) {
    this.heading = heading;
  }
}
