/* Copies what clients have sent, which the daemon keeps in the job's directory "input", to tasks.
 * Each task has its own place in that data, so none of this depends on the daemon. */
#ifndef INPUT_H
#define INPUT_H

#include "common.h"

struct input {
  /* -1 once the task's input has ended, or if it reads a file. */
  int sink;
  off_t offset;
  bool is_waiting_for_room;
};

/* Needs the daemon's rights. It does nothing if the job takes no input from clients. */
void inputs_open(void);

/* Gives a task all that it has room for, and closes its input after the end. */
void input_copy(struct input *input, size_t task);

/* Gives a terminal the size that a client last sent or, failing that, one such as "24 80". */
void input_resize(int terminal, const char *fallback);

#endif
