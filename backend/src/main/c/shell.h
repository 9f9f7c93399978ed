/* A job's shell, which is the supervisor's one child. It becomes the job's user before it touches
 * anything of theirs, then starts the tasks and carries their input and output. */
#ifndef SHELL_H
#define SHELL_H

#include <signal.h>

/* The signals with which the supervisor tells it that there is more input, and that the job is in
 * its grace time, during which the tasks' children may still write. */
enum { SHELL_READ_INPUT = SIGUSR1, SHELL_AWAIT_ALL_OUTPUT = SIGUSR2 };

/* Runs in the job's directory of the spool, and closes "start" once the tasks have started. It
 * exits with the highest of their exit codes. */
_Noreturn void run_shell(int notes, int start);

#endif
