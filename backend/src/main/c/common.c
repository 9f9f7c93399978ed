#include "common.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void *grown(void *array, size_t count, size_t size) {
  /* The room doubles whenever the count reaches a power of two. */
  char *bytes = count & (count - 1) ? array : reallocarray(array, count ? 2 * count : 1, size);
  if (!bytes) die("realloc");
  memset(bytes + count * size, 0, size);
  return bytes;
}

void die(const char *step) {
  dprintf(STDERR_FILENO, "daybook-supervisor[%d]: %s: %s\n", getpid(), step, strerror(errno));
  _exit(1);
}

int must(int result, const char *step) {
  if (result < 0) die(step);
  return result;
}

int64_t now_millis(void) {
  struct timespec now;
  must(clock_gettime(CLOCK_MONOTONIC, &now), "clock_gettime");
  return now.tv_sec * INT64_C(1000) + now.tv_nsec / 1000000;
}

bool read_text(int directory, const char *path, char *text, size_t size) {
  int file = openat(directory, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  ssize_t length = read(file, text, size - 1);
  close(file);
  if (length <= 0) return false;
  text[length] = '\0';
  return true;
}

bool write_all(int file, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(file, bytes, size);
    if (written < 0) return false;
    bytes += written;
    size -= (size_t)written;
  }
  return true;
}

void add_note(int notes, const char *type, int severity, const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  /* A user's path or command must not be able to begin a note of its own. */
  for (char *at = text; *at; at++) {
    if ((unsigned char)*at < ' ') *at = '?';
  }
  dprintf(notes, "%s %d %s\n", type, severity, text);
}

bool become(uid_t user, const gid_t *groups, size_t count) {
  struct __user_cap_header_struct self = {_LINUX_CAPABILITY_VERSION_3, 0};
  struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {0};
  return count == 0 ||
         (setgroups(count, groups) == 0 && setresgid(groups[0], groups[0], groups[0]) == 0 &&
          setresuid(user, user, user) == 0 && syscall(SYS_capset, &self, none) == 0);
}

int exit_code(int wait_status) {
  return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}
