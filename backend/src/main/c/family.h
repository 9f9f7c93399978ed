/* The descendants of this process. No other process can join, and none can leave a subreaper. */
#ifndef FAMILY_H
#define FAMILY_H

#include "common.h"

struct family_usage {
  uint64_t cpu_micros;
  /* Each process's own memory, and the most that any of them maps. */
  uint64_t resident_bytes;
  /* The same with all that each maps, which is never less than what they really take. */
  uint64_t at_most_bytes;
};

struct family_totals {
  uint64_t cpu_micros;
  uint64_t peak_bytes;
};

/* Brings totals up to date with a measurement, and with the children that have been reaped. */
void family_add_up(struct family_totals *totals, struct family_usage live);

/* In each of these, one process may be spared: the job's shell, or 0 for none. */
void family_signal(int signal, pid_t spared);

/* A process that could still run, or 0 if all are stopped. */
pid_t family_find_running(pid_t spared);

struct family_usage family_measure(pid_t spared);

/* The memory of those that were last measured, with shared pages counted once. This is slow. */
uint64_t family_fair_bytes(pid_t spared);

#endif
