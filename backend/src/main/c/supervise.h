/* One job's supervisor. It keeps the daemon's rights, and reads nothing that the job can write. */
#ifndef SUPERVISE_H
#define SUPERVISE_H

#include "common.h"

/* The FIFO in the spool through which supervisors wake the daemon. */
#define NEWS "news"

/* Tells the daemon, if one is listening, that something has happened to a job. */
void announce(int spool, const char *job, const char *news, pid_t pid);

/* Claims a job in the spool, closes the launcher's lock, and sees the job to its end. */
_Noreturn void supervise(int spool, int lock, const char *job, uint64_t memory_limit);

#endif
