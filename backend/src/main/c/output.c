#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { PIPE_BYTES = 64 << 10, LARGEST_PIPE_BYTES = 1 << 20, WARNING = 4 };

static const struct plan *plan;
static int notes;
static uint64_t spooled_by_job;
/* Shared with the user's other jobs, and with the daemon, which takes off what it removes. */
static _Atomic int64_t *spooled_by_user;
static bool is_cut_off;

struct output *outputs_open_spool(const struct plan *job_plan, int job_notes) {
  plan = job_plan;
  notes = job_notes;
  if (plan->quota_file) {
    int file = must(open(plan->quota_file, O_RDWR), plan->quota_file);
    void *counter =
        mmap(NULL, sizeof *spooled_by_user, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (counter == MAP_FAILED) die(plan->quota_file);
    spooled_by_user = counter;
    close(file);
  }
  struct output *outputs = calloc(2 * plan->task_count, sizeof *outputs);
  if (!outputs) die("calloc");
  for (size_t i = 0; i < 2 * plan->task_count; i++) {
    outputs[i] = (struct output){-1, -1, plan->tasks[i / 2].outputs[i % 2], i / 2, false};
    if (!outputs[i].path) {
      char name[32];
      snprintf(name, sizeof name, "%zu.%s", i / 2, i % 2 ? "stderr" : "stdout");
      outputs[i].file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
      if (outputs[i].file < 0) {
        add_note(notes, "exec", 0, "cannot make the spool file %s: %s", name, strerror(errno));
        _exit(1);
      }
    }
  }
  return outputs;
}

const char *outputs_open_files(struct output *outputs) {
  int flags = O_WRONLY | O_CREAT | O_APPEND | O_NOCTTY | O_CLOEXEC | (plan->appends ? 0 : O_TRUNC);
  for (size_t i = 0; i < 2 * plan->task_count; i++) {
    const char *path = outputs[i].path;
    for (size_t back = 1; path && back <= 2 && back <= i; back++) {
      const struct output *earlier = &outputs[i - back];
      if (earlier->path && strcmp(earlier->path, path) == 0) outputs[i].file = earlier->file;
    }
    if (path && outputs[i].file < 0 && (outputs[i].file = open(path, flags, 0666)) < 0) return path;
  }
  return NULL;
}

static void cut_off(const char *why, uint64_t limit_bytes) {
  add_note(notes, "output", WARNING,
           "output after the first %llu bytes was dropped, as %s (%.1f MiB); use --output FILE",
           (unsigned long long)spooled_by_job, why, (double)limit_bytes / (1 << 20));
  is_cut_off = true;
}

/* Once some output has been dropped all the rest is, so that what is kept has no gap. */
static void spool(int file, const char *bytes, size_t size) {
  struct statvfs disk;
  if (is_cut_off) return;
  if (plan->output_limit_bytes && spooled_by_job + size > plan->output_limit_bytes) {
    size_t fits = plan->output_limit_bytes - spooled_by_job;
    if (fits) spool(file, bytes, fits);
    if (!is_cut_off) cut_off("it reached the job's output.limit", plan->output_limit_bytes);
  } else if (spooled_by_user && *spooled_by_user + (int64_t)size > (int64_t)plan->quota_bytes) {
    cut_off("its user's output quota is full until daybook logs --remove frees some",
            plan->quota_bytes);
  } else if ((fstatvfs(file, &disk) == 0 &&
              disk.f_bavail * disk.f_frsize < plan->reserved_bytes + size) ||
             !write_all(file, bytes, size)) {
    cut_off("the backend's disk has only the room left that is kept for its journal",
            plan->reserved_bytes);
  } else {
    spooled_by_job += size;
    if (spooled_by_user) *spooled_by_user += (int64_t)size;
  }
}

static bool write_labelled(struct output *output, const char *bytes, size_t size) {
  for (const char *line = bytes, *end = bytes + size; line < end;) {
    const char *line_end = memchr(line, '\n', (size_t)(end - line));
    size_t length = (size_t)((line_end ? line_end + 1 : end) - line);
    if (!output->is_in_line && dprintf(output->file, "%zu: ", output->task) < 0) return false;
    if (!write_all(output->file, line, length)) return false;
    output->is_in_line = !line_end;
    line += length;
  }
  return true;
}

static void end(struct output *output) {
  close(output->source);
  output->source = -1;
}

size_t output_copy(struct output *output) {
  static char bytes[PIPE_BYTES];
  ssize_t count = read(output->source, bytes, sizeof bytes);
  if (count <= 0) {
    if (count == 0 || errno != EAGAIN) end(output);
    return 0;
  }
  size_t size = (size_t)count;
  if (!output->path) {
    spool(output->file, bytes, size);
  } else if (!(plan->labels ? write_labelled(output, bytes, size)
                            : write_all(output->file, bytes, size))) {
    add_note(notes, "exec", 0, "cannot write the output file %s: %s", output->path,
             strerror(errno));
    end(output);
  }
  return size;
}

void output_drain(struct output *output) {
  size_t total = 0;
  for (size_t copied = 1; copied > 0 && total < LARGEST_PIPE_BYTES && output->source >= 0;
       total += copied) {
    copied = output_copy(output);
  }
}
