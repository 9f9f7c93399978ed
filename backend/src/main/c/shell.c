#include "shell.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "input.h"
#include "output.h"
#include "task.h"
#include "tmpdir.h"

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127 };

static struct plan plan;
static int notes;
static struct output *outputs;
static struct input *inputs;
static size_t running;
static int worst_code;
static int64_t first_exit_millis;
static bool awaits_all_output;

static _Noreturn void fail(const char *what, const char *path) {
  add_note(notes, "exec", 0, "cannot %s %s: %s", what, path, strerror(errno));
  _exit(1);
}

static void adjust_oom_score(void) {
  int file = open("/proc/self/oom_score_adj", O_WRONLY);
  if (file < 0 || dprintf(file, "%s", plan.oom_adjustment) < 0)
    fail("set oom.adjust to", plan.oom_adjustment);
  close(file);
}

/* Nothing after this has the daemon's rights. */
static void drop_privilege(void) {
  if (!become(plan.user, plan.groups, plan.group_count)) fail("become", "the job's user");
  /* The user must not be able to trace this process, which holds files of the spool. */
  must(prctl(PR_SET_DUMPABLE, 0), "prctl");
  must(setpgid(0, 0), "setpgid");
}

static void prepare(void) {
  struct rlimit files;
  must(getrlimit(RLIMIT_NOFILE, &files), "getrlimit");
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
  plan_read(&plan);
  if (plan.oom_adjustment) adjust_oom_score();
  outputs = outputs_open_spool(&plan, notes);
  inputs_open();
  drop_privilege();

  const char *failed = tmpdir_create(&plan);
  if (failed) fail("make the job's temporary file", failed);
  if (plan.umask) umask((mode_t)atoi(plan.umask));
  if (chdir(plan.cwd) < 0) fail("enter the working directory", plan.cwd);
  if ((failed = outputs_open_files(outputs))) fail("write the output file", failed);
}

/* Returns the task's end of a new pipe. The shell's own end never blocks. */
static int make_pipe(int *ours, bool task_writes) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) < 0) fail("make", "a pipe");
  *ours = ends[!task_writes];
  must(fcntl(*ours, F_SETFL, O_NONBLOCK), "fcntl");
  return ends[task_writes];
}

static int make_terminal(size_t task) {
  int master = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
  const char *name =
      master < 0 || grantpt(master) < 0 || unlockpt(master) < 0 ? NULL : ptsname(master);
  int terminal = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
  if (terminal < 0) fail("open", "a terminal");
  input_resize(master, plan.terminal_size);
  outputs[2 * task].source = master;
  if (!plan.tasks[task].input) inputs[task].sink = must(fcntl(master, F_DUPFD_CLOEXEC, 0), "fcntl");
  return terminal;
}

static int open_input(const char *path) {
  struct stat facts;
  int file = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC);
  if (file >= 0 && fstat(file, &facts) == 0 && !S_ISDIR(facts.st_mode)) return file;
  if (file >= 0) errno = EISDIR;
  fail("read the input file", path);
}

static void start(size_t index) {
  const struct task *task = &plan.tasks[index];
  struct output *out = &outputs[2 * index], *err = out + 1;
  int files[3];
  files[1] = task->has_terminal ? make_terminal(index) : make_pipe(&out->source, true);
  /* Streams that go to one file share one pipe, which keeps their order. */
  files[2] =
      task->has_terminal || out->file == err->file ? files[1] : make_pipe(&err->source, true);
  files[0] = task->input          ? open_input(task->input)
             : task->has_terminal ? files[1]
                                  : make_pipe(&inputs[index].sink, false);
  pid_t pid = task_start(&plan, task, files);
  if (pid < 0) {
    const char *cause = pid == -ENOENT   ? "command not found"
                        : pid == -EACCES ? "not an executable file"
                                         : strerror(-pid);
    add_note(notes, "exec", 0, "%s: %s", task->command[0], cause);
    _exit(pid == -ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
  }
  for (int i = 0; i < 3; i++) {
    if (i == 1 || files[i] != files[1]) close(files[i]);
  }
  running++;
}

static _Noreturn void finish(void) {
  for (size_t i = 0; i < 2 * plan.task_count; i++) output_drain(&outputs[i]);
  _exit(worst_code);
}

static void reap(void) {
  for (int status; waitpid(-1, &status, WNOHANG) > 0;) {
    int code = exit_code(status);
    if (code > worst_code) worst_code = code;
    if (running-- == plan.task_count) first_exit_millis = now_millis();
    if (code != 0 && running > 0 && plan.exits_on_error && !awaits_all_output) {
      add_note(notes, "exec", 0, "a task ended with code %d, and exit-on-error is set", code);
      finish();
    }
  }
}

static void read_input(void) {
  for (size_t i = 0; i < plan.task_count; i++) {
    if (plan.tasks[i].has_terminal && outputs[2 * i].source >= 0)
      input_resize(outputs[2 * i].source, NULL);
    if (inputs[i].sink >= 0) input_copy(&inputs[i], i);
  }
}

static void take_signals(int signals) {
  for (struct signalfd_siginfo signal; read(signals, &signal, sizeof signal) > 0;) {
    if (signal.ssi_signo == SHELL_READ_INPUT) read_input();
    /* A job may send any signal to its own process group, which the shell is in. */
    awaits_all_output |=
        signal.ssi_signo == SHELL_AWAIT_ALL_OUTPUT && (pid_t)signal.ssi_pid == getppid();
  }
  reap();
}

/* How many milliseconds the other tasks still have, or -1 for no limit. */
static int time_left(void) {
  if (!plan.exit_timeout_millis || running == plan.task_count || awaits_all_output) return -1;
  int64_t left = first_exit_millis + plan.exit_timeout_millis - now_millis();
  if (left > 0) return left < INT32_MAX ? (int)left : INT32_MAX;
  add_note(notes, "exec", 0, "a task ended, and others outlasted it by more than exit-timeout");
  if (worst_code == 0) worst_code = 128 + SIGKILL;
  finish();
}

static _Noreturn void carry_streams(void) {
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGCHLD);
  sigaddset(&wanted, SHELL_READ_INPUT);
  sigaddset(&wanted, SHELL_AWAIT_ALL_OUTPUT);
  size_t streams = 2 * plan.task_count, count = streams + plan.task_count + 1;
  struct pollfd *files = calloc(count, sizeof *files);
  if (!files) die("calloc");
  struct pollfd *sinks = files + streams, *signals = files + count - 1;
  *signals = (struct pollfd){must(signalfd(-1, &wanted, SFD_NONBLOCK), "signalfd"), POLLIN, 0};
  read_input();
  for (;;) {
    bool has_output = false;
    for (size_t i = 0; i < streams; i++) {
      files[i] = (struct pollfd){outputs[i].source, POLLIN, 0};
      has_output |= outputs[i].source >= 0;
    }
    if (running == 0 && !(awaits_all_output && has_output)) finish();
    for (size_t i = 0; i < plan.task_count; i++) {
      sinks[i] = (struct pollfd){inputs[i].is_waiting_for_room ? inputs[i].sink : -1, POLLOUT, 0};
    }
    if (poll(files, count, time_left()) < 0 && errno != EINTR) die("poll");
    for (size_t i = 0; i < streams; i++) {
      if (files[i].revents) output_copy(&outputs[i]);
    }
    for (size_t i = 0; i < plan.task_count; i++) {
      if (sinks[i].revents) input_copy(&inputs[i], i);
    }
    if (signals->revents) take_signals(signals->fd);
  }
}

void run_shell(int job_notes, int started) {
  notes = job_notes;
  prepare();
  inputs = calloc(plan.task_count, sizeof *inputs);
  if (!inputs) die("calloc");
  for (size_t i = 0; i < plan.task_count; i++) {
    inputs[i].sink = -1;
    start(i);
  }
  close(started);
  carry_streams();
}
