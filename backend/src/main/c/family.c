#include "family.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "process.h"

/* Many kernels cannot list a process's children, so /proc is listed instead. A process never
 * changes sides, so only new ones are read. Its inode tells it from an earlier one of that pid. */
enum side { UNKNOWN, MEMBER, STRANGER };

struct sighting {
  pid_t pid;
  enum side side;
  ino_t inode;
};

enum { MOST_LISTINGS = 4, DEEPEST_WALK = 256 };

static struct sighting *sightings;
static size_t sighted;

static int by_pid(const void *one, const void *other) {
  return ((const struct sighting *)one)->pid - ((const struct sighting *)other)->pid;
}

static struct sighting *find(pid_t pid) {
  const struct sighting key = {.pid = pid};
  return sighted ? bsearch(&key, sightings, sighted, sizeof key, by_pid) : NULL;
}

/* It stays unknown if its parent has just ended, until it is seen with its new one. */
static enum side side_of(struct sighting *process, int depth) {
  struct process facts;
  if (process->side == UNKNOWN && depth < DEEPEST_WALK && process_read(process->pid, &facts)) {
    struct sighting *parent = find(facts.parent);
    if (facts.parent == getpid()) {
      process->side = MEMBER;
    } else if (facts.parent == 0) {
      process->side = STRANGER;
    } else if (parent) {
      process->side = side_of(parent, depth + 1);
    }
  }
  return process->side;
}

/* Returns whether every process is known to be on one side. */
static bool list_once(void) {
  DIR *proc = opendir("/proc");
  if (!proc) die("/proc");
  struct sighting *seen = NULL;
  size_t count = 0;
  for (const struct dirent *entry; (entry = readdir(proc));) {
    pid_t pid = atoi(entry->d_name);
    if (pid > 0) {
      const struct sighting *known = find(pid);
      enum side side = known && known->inode == entry->d_ino ? known->side : UNKNOWN;
      *APPEND(seen, count) = (struct sighting){pid, side, entry->d_ino};
    }
  }
  closedir(proc);
  free(sightings);
  sightings = seen; /* The kernel lists them in the order of their pids. */
  sighted = count;
  bool settled = true;
  for (size_t i = 0; i < sighted; i++) settled &= side_of(&sightings[i], 0) != UNKNOWN;
  return settled;
}

static void list(void) {
  for (int listings = 1; !list_once() && listings < MOST_LISTINGS;) listings++;
}

/* Whether this host has made a process since the last call. */
static bool host_has_forked(void) {
  static long last_pid;
  char text[128];
  const char *field =
      read_text(AT_FDCWD, "/proc/loadavg", text, sizeof text) ? strrchr(text, ' ') : NULL;
  long before = last_pid;
  last_pid = field ? atol(field) : 0;
  return last_pid == 0 || last_pid != before;
}

static bool is_member(size_t index, pid_t spared) {
  return sightings[index].side == MEMBER && sightings[index].pid != spared;
}

void family_signal(int signal, pid_t spared) {
  list();
  for (size_t i = 0; i < sighted; i++) {
    if (is_member(i, spared)) kill(sightings[i].pid, signal);
  }
}

pid_t family_find_running(pid_t spared) {
  list();
  for (size_t i = 0; i < sighted; i++) {
    if (is_member(i, spared) && !process_is_halted(sightings[i].pid)) return sightings[i].pid;
  }
  return 0;
}

struct family_usage family_measure(pid_t spared) {
  if (host_has_forked()) list();
  uint64_t ticks = 0, own = 0, mapped = 0, most_mapped = 0;
  for (size_t i = 0; i < sighted; i++) {
    struct process facts;
    if (sightings[i].side == MEMBER && process_read(sightings[i].pid, &facts)) {
      ticks += facts.cpu_ticks;
    }
    if (is_member(i, spared)) {
      struct resident resident = process_resident(sightings[i].pid);
      own += resident.own_bytes;
      mapped += resident.mapped_bytes;
      if (resident.mapped_bytes > most_mapped) most_mapped = resident.mapped_bytes;
    }
  }
  uint64_t micros = ticks * 1000000 / (uint64_t)sysconf(_SC_CLK_TCK);
  return (struct family_usage){micros, own + most_mapped, own + mapped};
}

uint64_t family_fair_bytes(pid_t spared) {
  uint64_t bytes = 0;
  for (size_t i = 0; i < sighted; i++) {
    if (is_member(i, spared)) bytes += process_fair_bytes(sightings[i].pid);
  }
  return bytes;
}

void family_add_up(struct family_totals *totals, struct family_usage live) {
  struct rusage ended;
  must(getrusage(RUSAGE_CHILDREN, &ended), "getrusage");
  uint64_t cpu = live.cpu_micros +
                 (uint64_t)(ended.ru_utime.tv_sec + ended.ru_stime.tv_sec) * 1000000 +
                 (uint64_t)(ended.ru_utime.tv_usec + ended.ru_stime.tv_usec);
  uint64_t largest_ended = (uint64_t)ended.ru_maxrss * 1024;
  if (cpu > totals->cpu_micros) totals->cpu_micros = cpu;
  if (live.resident_bytes > totals->peak_bytes) totals->peak_bytes = live.resident_bytes;
  if (largest_ended > totals->peak_bytes) totals->peak_bytes = largest_ended;
}
