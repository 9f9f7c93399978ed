/* What a job's shell is to do. The daemon's LaunchPlan writes it, and has made every decision. */
#ifndef PLAN_H
#define PLAN_H

#include "common.h"

struct strings {
  char **items;
  size_t count;
};

/* A file, directory or link to make in the job's temporary directory. */
struct file {
  const char *path;
  mode_t mode;
  const char *data;
  size_t data_bytes;
  /* A regular file is made this long, with zeros after its data. */
  off_t size;
};

struct task {
  /* Each ends with NULL. */
  char **command;
  struct strings variables;
  /* The CPUs that it may use, as a list such as "0,2,3", or NULL for all. */
  const char *cpus;
  /* NULL for what a client sends, or for the spool. */
  const char *input, *outputs[2];
  bool has_terminal;
};

struct plan {
  uid_t user;
  /* The primary one comes first. There are none if the job is the daemon's own. */
  gid_t *groups;
  size_t group_count;
  const char *tmpdir, *cwd;
  struct file *files;
  size_t file_count;
  struct strings environment;
  /* Each is "NAME SOFT_LIMIT", with -1 for no limit. */
  struct strings limits;
  const char *umask, *oom_adjustment, *terminal_size;
  bool appends, labels, exits_on_error;
  /* How long the other tasks may outlast the first to end. 0 is for ever. */
  int64_t exit_timeout_millis;
  /* The file that counts the user's spooled bytes, if they have a quota. */
  const char *quota_file;
  uint64_t quota_bytes, output_limit_bytes, reserved_bytes;
  struct task *tasks;
  size_t task_count;
};

/* Reads the file "plan" of the working directory. */
void plan_read(struct plan *plan);

#endif
