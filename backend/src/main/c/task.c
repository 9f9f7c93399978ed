#include "task.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_CPUS = 8192 };

static const struct {
  const char *name;
  int resource;
} LIMITS[] = {{"as ", RLIMIT_AS},
              {"core ", RLIMIT_CORE},
              {"cpu ", RLIMIT_CPU},
              {"data ", RLIMIT_DATA},
              {"fsize ", RLIMIT_FSIZE},
              {"locks ", RLIMIT_LOCKS},
              {"memlock ", RLIMIT_MEMLOCK},
              {"msgqueue ", RLIMIT_MSGQUEUE},
              {"nice ", RLIMIT_NICE},
              {"nofile ", RLIMIT_NOFILE},
              {"nproc ", RLIMIT_NPROC},
              {"rss ", RLIMIT_RSS},
              {"rtprio ", RLIMIT_RTPRIO},
              {"rttime ", RLIMIT_RTTIME},
              {"sigpending ", RLIMIT_SIGPENDING},
              {"stack ", RLIMIT_STACK}};

static void set_soft_limit(const char *setting) {
  for (size_t i = 0; i < COUNT(LIMITS); i++) {
    size_t length = strlen(LIMITS[i].name);
    struct rlimit limit;
    if (strncmp(setting, LIMITS[i].name, length) == 0 &&
        prlimit(0, LIMITS[i].resource, NULL, &limit) == 0) {
      rlim_t wanted = (rlim_t)strtoll(setting + length, NULL, 10);
      limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
      prlimit(0, LIMITS[i].resource, &limit, NULL);
    }
  }
}

static bool confine(const char *list) {
  cpu_set_t cpus[MOST_CPUS / CPU_SETSIZE];
  CPU_ZERO_S(sizeof cpus, cpus);
  for (char *end; *list; list = *end ? end + 1 : end)
    CPU_SET_S(strtoul(list, &end, 10), sizeof cpus, cpus);
  return sched_setaffinity(0, sizeof cpus, cpus) == 0;
}

static void reset_signals(void) {
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

/* Returns only if it fails. */
static void become_task(const struct plan *plan, const struct task *task, const int files[3]) {
  if (task->has_terminal && (setsid() < 0 || ioctl(files[1], TIOCSCTTY, 0) < 0)) return;
  for (int target = 0; target < 3; target++) {
    if (dup2(files[target], target) < 0) return;
  }
  if (task->cpus && !confine(task->cpus)) return;
  environ = plan->environment.items;
  for (size_t i = 0; i < task->variables.count; i++) {
    if (putenv(task->variables.items[i]) != 0) return;
  }
  for (size_t i = 0; i < plan->limits.count; i++) set_soft_limit(plan->limits.items[i]);
  reset_signals();
  execvp(task->command[0], task->command);
}

pid_t task_start(const struct plan *plan, const struct task *task, const int files[3]) {
  int failure[2];
  if (pipe2(failure, O_CLOEXEC) < 0) return -errno;
  pid_t pid = fork();
  int error = errno;
  if (pid == 0) {
    become_task(plan, task, files);
    error = errno;
    _exit(write(failure[1], &error, sizeof error) < 0 ? 127 : 126);
  }
  close(failure[1]);
  bool has_failed = pid < 0 || read(failure[0], &error, sizeof error) > 0;
  close(failure[0]);
  return has_failed ? -error : pid;
}
