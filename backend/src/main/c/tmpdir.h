/* A job's temporary directory. Only a process that has become the job's user may call these. */
#ifndef TMPDIR_H
#define TMPDIR_H

#include "plan.h"

/* Makes it, with the job's files. Returns the path that could not be made, or NULL. */
const char *tmpdir_create(const struct plan *plan);

void tmpdir_remove(const char *path);

#endif
