#include "plan.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry is a key, a NUL, the value's length in decimal, a NUL, the value, and a NUL. */
struct entry {
  const char *key;
  char *value;
  size_t length;
};

static _Noreturn void refuse(const char *key) {
  errno = EINVAL;
  die(key);
}

static bool is(const struct entry *entry, const char *key) { return strcmp(entry->key, key) == 0; }

static uint64_t number(const struct entry *entry) { return strtoull(entry->value, NULL, 10); }

static void add(struct strings *list, char *item) { *APPEND(list->items, list->count) = item; }

/* The words of a command are separated by NULs. */
static char **words_of(const struct entry *entry) {
  struct strings words = {NULL, 0};
  for (char *word = entry->value; word <= entry->value + entry->length; word += strlen(word) + 1) {
    add(&words, word);
  }
  add(&words, NULL);
  return words.items;
}

static bool take_for_task(struct task *task, const struct entry *entry) {
  if (is(entry, "command")) task->command = words_of(entry);
  else if (is(entry, "variable")) add(&task->variables, entry->value);
  else if (is(entry, "cpus")) task->cpus = entry->value;
  else if (is(entry, "stdin")) task->input = entry->value;
  else if (is(entry, "stdout")) task->outputs[0] = entry->value;
  else if (is(entry, "stderr")) task->outputs[1] = entry->value;
  else if (is(entry, "terminal")) task->has_terminal = true;
  else return false;
  return true;
}

static bool take_for_file(struct file *file, const struct entry *entry) {
  if (is(entry, "mode")) file->mode = (mode_t)number(entry);
  else if (is(entry, "size")) file->size = (off_t)number(entry);
  else if (is(entry, "data")) file->data = entry->value, file->data_bytes = entry->length;
  else return false;
  return true;
}

static bool take_for_job(struct plan *plan, const struct entry *entry) {
  if (is(entry, "user")) plan->user = (uid_t)number(entry);
  else if (is(entry, "group")) *APPEND(plan->groups, plan->group_count) = (gid_t)number(entry);
  else if (is(entry, "tmpdir")) plan->tmpdir = entry->value;
  else if (is(entry, "cwd")) plan->cwd = entry->value;
  else if (is(entry, "file")) APPEND(plan->files, plan->file_count)->path = entry->value;
  else if (is(entry, "environment")) add(&plan->environment, entry->value);
  else if (is(entry, "rlimit")) add(&plan->limits, entry->value);
  else if (is(entry, "umask")) plan->umask = entry->value;
  else if (is(entry, "oom-adjustment")) plan->oom_adjustment = entry->value;
  else if (is(entry, "terminal-size")) plan->terminal_size = entry->value;
  else if (is(entry, "append")) plan->appends = true;
  else if (is(entry, "label")) plan->labels = true;
  else if (is(entry, "exit-on-error")) plan->exits_on_error = true;
  else if (is(entry, "exit-timeout")) plan->exit_timeout_millis = (int64_t)number(entry);
  else if (is(entry, "quota-file")) plan->quota_file = entry->value;
  else if (is(entry, "quota")) plan->quota_bytes = number(entry);
  else if (is(entry, "output-limit")) plan->output_limit_bytes = number(entry);
  else if (is(entry, "reserved")) plan->reserved_bytes = number(entry);
  else return false;
  return true;
}

/* A task has the command of the one before it, unless it is given its own. */
static void begin_task(struct plan *plan) {
  char **command = plan->task_count ? plan->tasks[plan->task_count - 1].command : NULL;
  APPEND(plan->tasks, plan->task_count)->command = command;
}

void plan_read(struct plan *plan) {
  int file = must(open("plan", O_RDONLY), "plan");
  struct stat facts;
  must(fstat(file, &facts), "plan");
  char *at = mmap(NULL, (size_t)facts.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  if (at == MAP_FAILED) die("plan");
  close(file);
  const char *last = at + facts.st_size - 1;
  if (*last != '\0') refuse("plan");
  while (at < last) {
    struct entry entry = {.key = at};
    char *length = at + strlen(at) + 1;
    if (length >= last) refuse(entry.key);
    entry.value = length + strlen(length) + 1;
    entry.length = strtoul(length, NULL, 10);
    if (entry.value > last || entry.length > (size_t)(last - entry.value)) refuse(entry.key);
    at = entry.value + entry.length + 1;
    if (is(&entry, "task")) {
      begin_task(plan);
    } else if (!take_for_job(plan, &entry) &&
               !(plan->task_count && take_for_task(&plan->tasks[plan->task_count - 1], &entry)) &&
               !(plan->file_count && take_for_file(&plan->files[plan->file_count - 1], &entry))) {
      refuse(entry.key);
    }
  }
  add(&plan->environment, NULL);
  if (!plan->task_count || !plan->tasks[0].command || !plan->tmpdir || !plan->cwd) refuse("plan");
}
