/* What /proc says of one process. */
#ifndef PROCESS_H
#define PROCESS_H

#include "common.h"

struct process {
  pid_t parent;
  pid_t session;
  char state;
  long threads;
  /* With that of the children that it has waited for. */
  uint64_t cpu_ticks;
  uint64_t start_ticks;
};

struct resident {
  uint64_t own_bytes;
  /* Files and shared memory, which other processes may have too. */
  uint64_t mapped_bytes;
};

/* False if it has gone. */
bool process_read(pid_t pid, struct process *process);

bool process_is_alive(const struct process *process);

/* Whether no thread of it can run its own code before a CONT. */
bool process_is_halted(pid_t pid);

struct resident process_resident(pid_t pid);

/* Its share of memory that no file backs, counting a page that N processes have as 1/N. */
uint64_t process_fair_bytes(pid_t pid);

bool process_has_variable(pid_t pid, const char *variable);

#endif
