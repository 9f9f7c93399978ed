#include "supervise.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "family.h"
#include "process.h"
#include "shell.h"

/* An order is one byte on the job's control FIFO: a signal's number, or one of these. */
enum { ORDER_TERMINATE = 65, ORDER_SUSPEND, ORDER_READ_INPUT };

enum {
  QUICKEST_SAMPLE_MILLIS = 50,
  SLOWEST_SAMPLE_MILLIS = 1000,
  /* How fast a job is assumed to be able to take memory, in bytes a millisecond. */
  FASTEST_GROWTH = 4 << 20,
  /* How long the shell gets to write out the last output of killed tasks. */
  SHELL_GRACE_MILLIS = 2000,
};

struct job {
  const char *name;
  int spool, status, usage, notes;
  /* 0 once it has ended. */
  pid_t shell;
  uint64_t memory_limit;
  struct family_totals used;
  int64_t began, next_sample, killed_at;
  bool started, terminating, killing;
};

void announce(int spool, const char *job, const char *news, pid_t pid) {
  int daemon = openat(spool, NEWS, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
  if (daemon >= 0) {
    dprintf(daemon, "%s %s %d\n", job, news, pid);
    close(daemon);
  }
}

static int create(const char *name, int flags) {
  return must(open(name, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600), name);
}

/* A link appears with its content or not at all, and one sync of its directory keeps it. */
static void claim(const struct job *job) {
  struct process self;
  char boot[64], claimant[128], link[64];
  if (!process_read(getpid(), &self) ||
      !read_text(AT_FDCWD, "/proc/sys/kernel/random/boot_id", boot, sizeof boot)) {
    die("/proc");
  }
  boot[strcspn(boot, "\n")] = '\0';
  snprintf(claimant, sizeof claimant, "%d %" PRIu64 " %s", getpid(), self.start_ticks, boot);
  snprintf(link, sizeof link, "%s.claim", job->name);
  must(symlinkat(claimant, job->spool, link), link);
  must(fsync(job->spool), "fsync");
}

/* Each record overwrites one of its own size, which a full disk allows. */
static bool overwrite(int file, const char *text) {
  return pwrite(file, text, strlen(text), 0) >= 0;
}

static void record_usage(struct job *job, struct family_usage live) {
  family_add_up(&job->used, live);
  char line[64];
  snprintf(line, sizeof line, "%018" PRIu64 " %018" PRIu64 "\n", job->used.cpu_micros,
           job->used.peak_bytes);
  overwrite(job->usage, line);
}

static void begin_killing(struct job *job) {
  if (!job->killing) job->killed_at = now_millis();
  job->killing = true;
}

/* Samples come more often as a job nears its limit, and early in its life. */
static void sample(struct job *job) {
  struct family_usage live = family_measure(job->shell);
  record_usage(job, live);
  int64_t pause = (now_millis() - job->began) / 4;
  if (job->memory_limit > 0) {
    uint64_t used = live.at_most_bytes;
    int64_t began = now_millis();
    if (used > job->memory_limit) used = family_fair_bytes(job->shell);
    if (used > job->memory_limit) {
      add_note(job->notes, "oom", 0, "it used %" PRIu64 " MiB of memory, and asked for %.0f MiB",
               (used >> 20) + 1, (double)job->memory_limit / (1 << 20));
      begin_killing(job);
      return;
    }
    int64_t until_full = (int64_t)((job->memory_limit - used) / FASTEST_GROWTH);
    if (until_full < pause) pause = until_full;
    /* Counting shared pages once is slow for a large job, and must not take much of a core. */
    if (pause < 20 * (now_millis() - began)) pause = 20 * (now_millis() - began);
  }
  if (pause < QUICKEST_SAMPLE_MILLIS) pause = QUICKEST_SAMPLE_MILLIS;
  job->next_sample = now_millis() + (pause < SLOWEST_SAMPLE_MILLIS ? pause : SLOWEST_SAMPLE_MILLIS);
}

static void signal_shell(const struct job *job, int signal) {
  if (job->shell) kill(job->shell, signal);
}

static void terminate(const struct job *job) {
  signal_shell(job, SHELL_AWAIT_ALL_OUTPUT);
  family_signal(SIGTERM, job->shell);
  family_signal(SIGCONT, 0); /* A stopped process could not act on the TERM. */
}

/* The daemon repeats this order until it hears that all are stopped. */
static void suspend(const struct job *job) {
  pid_t running = family_find_running(job->shell);
  if (running) family_signal(SIGSTOP, job->shell);
  announce(job->spool, job->name, running ? "running" : "stopped", running);
}

static void obey(struct job *job, int order) {
  if (order == ORDER_TERMINATE) {
    job->terminating = true;
    if (job->started) terminate(job);
  } else if (order == ORDER_SUSPEND) {
    suspend(job);
  } else if (order == ORDER_READ_INPUT) {
    signal_shell(job, SHELL_READ_INPUT);
  } else if (order == SIGKILL) {
    begin_killing(job);
  } else {
    family_signal(order, job->shell);
  }
}

static void note_start(struct job *job) {
  job->started = true;
  int mark = open("started", O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
  if (mark >= 0) close(mark);
  announce(job->spool, job->name, "started", 0);
  if (job->terminating) terminate(job);
}

/* Returns whether any descendant is left. */
static bool reap(struct job *job) {
  for (;;) {
    int status;
    pid_t ended = waitpid(-1, &status, WNOHANG | __WALL);
    if (ended <= 0) return ended == 0;
    if (ended == job->shell) {
      char line[16];
      snprintf(line, sizeof line, "%05d\n", exit_code(status) << 8);
      if (!job->started) note_start(job);
      overwrite(job->status, line);
      job->shell = 0;
      /* What the tasks left behind is killed, unless it is in its grace time. */
      if (!job->terminating) begin_killing(job);
    }
  }
}

/* Does what is due, and returns how many milliseconds may pass before it is called again. */
static int keep_time(struct job *job) {
  if (!job->killing && now_millis() >= job->next_sample) sample(job);
  if (job->killing) {
    bool spares_shell = job->started && now_millis() - job->killed_at < SHELL_GRACE_MILLIS;
    /* All are stopped first, so that none takes another's death for the end of its input. */
    family_signal(SIGSTOP, job->shell);
    family_signal(SIGKILL, spares_shell ? job->shell : 0);
    return QUICKEST_SAMPLE_MILLIS;
  }
  int64_t pause = job->next_sample - now_millis();
  return pause > 0 ? (int)pause : 0;
}

static void watch(struct job *job, int control, int start) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  struct pollfd files[] = {
      {.fd = control, .events = POLLIN},
      {.fd = start, .events = POLLIN},
      {.fd = must(signalfd(-1, &child_ended, SFD_NONBLOCK), "signalfd"), .events = POLLIN}};
  while (reap(job)) {
    if (poll(files, COUNT(files), keep_time(job)) < 0 && errno != EINTR) die("poll");
    if (files[1].revents) {
      files[1].fd = -1;
      if (!job->started) note_start(job);
    }
    for (unsigned char order; files[0].revents && read(control, &order, 1) == 1;) obey(job, order);
    struct signalfd_siginfo unused;
    while (files[2].revents && read(files[2].fd, &unused, sizeof unused) > 0) continue;
  }
}

void supervise(int spool, int lock, const char *name, uint64_t memory_limit) {
  struct job job = {.name = name, .spool = spool, .memory_limit = memory_limit};
  must(setsid(), "setsid");
  must(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
  must(chdir(name), name);
  must(mkfifo("control", 0600), "mkfifo");
  int control = must(open("control", O_RDWR | O_NONBLOCK | O_CLOEXEC), "control");
  job.status = create("status", 0);
  job.usage = create("usage", 0);
  job.notes = create("notes", O_APPEND);
  if (!overwrite(job.status, "......")) die("status");
  claim(&job);
  close(lock);

  /* The shell closes its end once the tasks have started. */
  int start[2];
  must(pipe2(start, O_CLOEXEC), "pipe");
  job.shell = must(fork(), "fork");
  if (job.shell == 0) {
    const int private[] = {spool, control, job.status, job.usage, start[0]};
    for (size_t i = 0; i < COUNT(private); i++) close(private[i]);
    run_shell(job.notes, start[1]);
  }
  close(start[1]);
  job.began = now_millis();
  job.next_sample = job.began + QUICKEST_SAMPLE_MILLIS;
  watch(&job, control, start[0]);
  record_usage(&job, (struct family_usage){0, 0, 0});
  announce(spool, name, "ended", 0);
  _exit(0);
}
