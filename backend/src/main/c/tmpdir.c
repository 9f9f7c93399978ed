#include "tmpdir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool make(int directory, const struct file *file) {
  if (S_ISLNK(file->mode)) return symlinkat(file->data, directory, file->path) == 0;
  if (S_ISDIR(file->mode)) {
    return mkdirat(directory, file->path, 0700) == 0 &&
           fchmodat(directory, file->path, file->mode & 0777, 0) == 0;
  }
  int made = openat(directory, file->path, O_WRONLY | O_CREAT | O_EXCL, 0600);
  if (made < 0) return false;
  bool whole = write_all(made, file->data, file->data_bytes) && ftruncate(made, file->size) == 0 &&
               fchmod(made, file->mode & 0777) == 0;
  return close(made) == 0 && whole;
}

const char *tmpdir_create(const struct plan *plan) {
  if (mkdir(plan->tmpdir, 0700) < 0) return plan->tmpdir;
  int directory = open(plan->tmpdir, O_RDONLY | O_DIRECTORY);
  if (directory < 0) return plan->tmpdir;
  const char *failed = NULL;
  for (size_t i = 0; i < plan->file_count && !failed; i++) {
    if (!make(directory, &plan->files[i])) failed = plan->files[i].path;
  }
  close(directory);
  return failed;
}

/* Follows no link, and is not stopped by directories that a job left read-only. */
static void remove_within(int parent, const char *name) {
  if (unlinkat(parent, name, 0) == 0 || errno != EISDIR || fchmodat(parent, name, 0700, 0) < 0)
    return;
  int directory = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
  if (directory < 0) return;
  DIR *entries = fdopendir(directory);
  if (!entries) die(name);
  for (const struct dirent *entry; (entry = readdir(entries));) {
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
      remove_within(directory, entry->d_name);
    }
  }
  closedir(entries);
  unlinkat(parent, name, AT_REMOVEDIR);
}

void tmpdir_remove(const char *path) { remove_within(AT_FDCWD, path); }
