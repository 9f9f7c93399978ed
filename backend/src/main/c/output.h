/* Copies tasks' output from their pipes to files. A task never has the file itself, so it can
 * neither empty it by opening /dev/stderr nor write past its user's quota. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "plan.h"

struct output {
  /* -1 once the stream has ended, or if it has none of its own. */
  int source;
  int file;
  /* NULL if the file is in the spool. */
  const char *path;
  size_t task;
  bool is_in_line;
};

/* Opens the spool's files. It needs the daemon's rights. Returns two outputs for each task. */
struct output *outputs_open_spool(const struct plan *plan, int notes);

/* Opens the user's own files. Returns the path that could not be opened, or NULL. */
const char *outputs_open_files(struct output *outputs);

/* Copies what can be read now, and returns how many bytes that was. */
size_t output_copy(struct output *output);

/* Copies what is waiting, without following a process that goes on writing. */
void output_drain(struct output *output);

#endif
