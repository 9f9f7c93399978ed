#include "process.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_entry(pid_t pid, const char *name, char *text, size_t size) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  return read_text(AT_FDCWD, path, text, size);
}

static uint64_t number_after(const char *text, const char *label, int base) {
  const char *found = strstr(text, label);
  return found ? strtoull(found + strlen(label), NULL, base) : 0;
}

bool process_read(pid_t pid, struct process *process) {
  char text[1024];
  if (!read_entry(pid, "stat", text, sizeof text)) return false;
  /* The command's name comes first, in brackets, and may hold anything. */
  char *at = strrchr(text, ')');
  if (!at || strlen(at) < 4) return false;
  process->state = at[2];
  at += 3;
  /* The indexes are the numbers that proc(5) gives the fields. */
  uint64_t field[23] = {0};
  for (size_t number = 4; number < COUNT(field); number++) field[number] = strtoull(at, &at, 10);
  process->parent = (pid_t)field[4];
  process->session = (pid_t)field[6];
  process->cpu_ticks = field[14] + field[15] + field[16] + field[17];
  process->threads = (long)field[20];
  process->start_ticks = field[22];
  return true;
}

/* A process whose first thread has ended shows as a zombie while the others run. */
bool process_is_alive(const struct process *process) {
  return !strchr("ZX", process->state) || process->threads > 1;
}

static bool has_stop_pending(pid_t pid) {
  char text[8192];
  return read_entry(pid, "status", text, sizeof text) &&
         (number_after(text, "\nShdPnd:", 16) >> (SIGSTOP - 1) & 1);
}

/* A thread that is blocked in the kernel, as the parent of a stopped vfork is, counts as halted if
 * a STOP awaits its return. */
bool process_is_halted(pid_t pid) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/task", pid);
  DIR *threads = opendir(path);
  if (!threads) return true;
  bool runs = false, blocked = false, stopped = false;
  for (const struct dirent *entry; (entry = readdir(threads));) {
    struct process thread;
    if (entry->d_name[0] != '.' && process_read(atoi(entry->d_name), &thread)) {
      runs |= !strchr("TtZXD", thread.state);
      blocked |= thread.state == 'D';
      stopped |= thread.state == 'T';
    }
  }
  closedir(threads);
  return !runs && (!blocked || stopped || has_stop_pending(pid));
}

struct resident process_resident(pid_t pid) {
  char text[256];
  uint64_t pages = 0, mapped = 0, page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
  if (!read_entry(pid, "statm", text, sizeof text) ||
      sscanf(text, "%*s %" SCNu64 " %" SCNu64, &pages, &mapped) != 2 || mapped > pages) {
    return (struct resident){0, 0};
  }
  return (struct resident){(pages - mapped) * page_bytes, mapped * page_bytes};
}

uint64_t process_fair_bytes(pid_t pid) {
  char text[2048];
  if (read_entry(pid, "smaps_rollup", text, sizeof text) && strstr(text, "\nPss_Anon:")) {
    return 1024 * (number_after(text, "\nPss_Anon:", 10) + number_after(text, "\nPss_Shmem:", 10));
  }
  return process_resident(pid).own_bytes;
}

bool process_has_variable(pid_t pid, const char *variable) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/environ", pid);
  FILE *environment = fopen(path, "re");
  if (!environment) return false;
  char *entry = NULL;
  size_t size = 0;
  bool found = false;
  while (!found && getdelim(&entry, &size, '\0', environment) > 0) {
    found = entry && strcmp(entry, variable) == 0;
  }
  free(entry);
  fclose(environment);
  return found;
}
