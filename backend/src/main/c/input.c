#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int directory = -1, data = -1;

void inputs_open(void) {
  directory = open("input", O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (directory >= 0) data = must(openat(directory, "data", O_RDONLY | O_CLOEXEC), "input");
}

static bool exists(const char *name) { return faccessat(directory, name, F_OK, 0) == 0; }

void input_copy(struct input *input, size_t task) {
  static char bytes[16 << 10];
  char closed[32];
  snprintf(closed, sizeof closed, "%zu.closed", task);
  /* The end is looked for before the data are read, since the daemon may write in between. */
  bool has_ended = directory < 0 || exists("end");
  ssize_t count = pread(data, bytes, sizeof bytes, input->offset);
  bool is_closed = input->offset == 0 && exists(closed);
  input->is_waiting_for_room = count > 0 && !is_closed;
  if (input->is_waiting_for_room) {
    ssize_t written = write(input->sink, bytes, (size_t)count);
    if (written > 0) input->offset += written;
    if (written >= 0 || errno == EAGAIN) return;
  } else if (!has_ended && !is_closed) {
    return;
  }
  close(input->sink);
  *input = (struct input){-1, 0, false};
}

void input_resize(int terminal, const char *fallback) {
  char sent[32];
  const char *text =
      directory >= 0 && read_text(directory, "size", sent, sizeof sent) ? sent : fallback;
  struct winsize size = {0};
  if (text && sscanf(text, "%hu %hu", &size.ws_row, &size.ws_col) == 2)
    ioctl(terminal, TIOCSWINSZ, &size);
}
