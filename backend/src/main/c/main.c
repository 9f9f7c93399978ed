/* Daybook's supervisor. The daemon runs it in three ways, which docs/internals.md describes:
 *
 *   launch SPOOL                  forks a supervisor for each line "JOB MEMORY_LIMIT" of its input
 *   signal NUMBER PID START MARK  signals the processes of a job whose supervisor takes no orders
 *   remove UID DIRECTORY          removes a guest's temporary directory, as that guest
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "process.h"
#include "supervise.h"
#include "tmpdir.h"

enum { NOBODY = 65534 };

static _Noreturn void become_supervisor(int spool, int lock, const char *job,
                                        uint64_t memory_limit) {
  int nothing = must(open("/dev/null", O_RDWR), "/dev/null");
  must(dup2(nothing, STDIN_FILENO), "dup2");
  must(dup2(nothing, STDOUT_FILENO), "dup2");
  close(nothing);
  signal(SIGCHLD, SIG_DFL);
  supervise(spool, lock, job, memory_limit);
}

/* Each supervisor shares the lock until it has made its claim. So once the next launcher has the
 * lock, no request to an earlier one can still start a job. */
static int launch(const char *path) {
  sigset_t all;
  sigfillset(&all);
  must(sigprocmask(SIG_SETMASK, &all, NULL), "sigprocmask");
  signal(SIGCHLD, SIG_IGN);
  must(chdir(path), path);
  int spool = must(open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
  int lock = must(open(".", O_RDONLY | O_DIRECTORY | O_CLOEXEC), path);
  must(flock(lock, LOCK_EX), "flock");
  if (mkfifo(NEWS, 0600) < 0 && errno != EEXIST) die("mkfifo");
  must(dprintf(STDOUT_FILENO, "ready\n"), "stdout");

  char line[128], job[32];
  uint64_t memory_limit;
  while (fgets(line, sizeof line, stdin)) {
    if (sscanf(line, "%20[0-9] %" SCNu64, job, &memory_limit) != 2 || !strchr(line, '\n')) return 2;
    pid_t child = fork();
    if (child == 0) become_supervisor(spool, lock, job, memory_limit);
    announce(spool, job, "forked", child < 0 ? 0 : child);
  }
  return 0;
}

/* Linux does not reuse a pid while a session bears it, but one that lost its leader could be a
 * stranger's by now. So a member must show the job's mark. Returns 1 if any could still run. */
static int signal_unsupervised(int signal, pid_t leader, uint64_t start_ticks, const char *mark) {
  struct process facts;
  bool has_leader = process_read(leader, &facts);
  bool is_ours = has_leader && facts.start_ticks == start_ticks,
       may_be_ours = is_ours || !has_leader;
  bool any_running = false;
  DIR *proc = opendir("/proc");
  if (!proc) die("/proc");
  for (int round = 0; round < 2; round++, rewinddir(proc)) {
    for (const struct dirent *entry; (entry = readdir(proc));) {
      pid_t pid = atoi(entry->d_name);
      if (pid <= 0 || pid == leader || !process_read(pid, &facts) || !process_is_alive(&facts) ||
          facts.start_ticks < start_ticks) {
        continue;
      }
      bool in_session = may_be_ours && facts.session == leader;
      if (round == 0) {
        is_ours |= in_session && process_has_variable(pid, mark);
      } else if ((in_session && is_ours) || process_has_variable(pid, mark)) {
        any_running |= signal == SIGKILL || !process_is_halted(pid);
        kill(pid, signal);
      }
    }
  }
  closedir(proc);
  return any_running;
}

/* A guest could stop the removal, so the daemon is not made to wait for it. */
static int remove_as(uid_t user, const char *path) {
  if (must(fork(), "fork") == 0) {
    const gid_t group = NOBODY;
    if (!become(user, &group, 1)) die("setuid");
    tmpdir_remove(path);
  }
  return 0;
}

int main(int count, char **words) {
  if (count == 3 && strcmp(words[1], "launch") == 0) return launch(words[2]);
  if (count == 6 && strcmp(words[1], "signal") == 0) {
    return signal_unsupervised(atoi(words[2]), atoi(words[3]), strtoull(words[4], NULL, 10),
                               words[5]);
  }
  if (count == 4 && strcmp(words[1], "remove") == 0) {
    return remove_as((uid_t)strtoul(words[2], NULL, 10), words[3]);
  }
  fputs("daybook-supervisor is for daybook serve to run\n", stderr);
  return 2;
}
