/* Starts one task. */
#ifndef TASK_H
#define TASK_H

#include "plan.h"

/* Returns once the task's program runs, with its pid. Otherwise it returns the negative of errno.
 * The files become its standard input, output and error. */
pid_t task_start(const struct plan *plan, const struct task *task, const int files[3]);

#endif
