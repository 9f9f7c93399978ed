/* Small tools that every part of the supervisor uses. */
#ifndef COMMON_H
#define COMMON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Adds a zeroed element to an array on the heap, and gives its address. */
#define APPEND(array, count) \
  ((array) = grown((array), (count), sizeof *(array)), &(array)[(count)++])

void *grown(void *array, size_t count, size_t size);

/* Says on stderr which step failed, with errno's text, and exits. */
_Noreturn void die(const char *step);

/* Returns the result of a system call, unless that failed. */
int must(int result, const char *step);

int64_t now_millis(void);

/* Reads the start of a file as a string. False if there is nothing to read. */
bool read_text(int directory, const char *path, char *text, size_t size);

bool write_all(int file, const char *bytes, size_t size);

/* Adds an exception for the daemon to raise, as one line of the job's notes. */
void add_note(int notes, const char *type, int severity, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Becomes a user for good. With no groups it does nothing: the job is the daemon's own. */
bool become(uid_t user, const gid_t *groups, size_t count);

/* An exit code as a shell gives it, which is 128 more than the number of a fatal signal. */
int exit_code(int wait_status);

#endif
