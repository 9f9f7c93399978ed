/* A plugin for Flux's job shell. It measures the job's processes on its node as the supervisor
 * does, and tells the daemon. It also gives them the umask that daybook's commands pass on. */
#include <sys/stat.h>

#include "../family.h"
#include "api.h"

enum { SAMPLE_SECONDS = 1, SAMPLES_PER_REPORT = 10, PATIENCE_SECONDS = 5 };

static struct shell *shell;
static struct watcher *timer;
static struct family_totals used;
static unsigned samples;

/* No failure is the job's concern: under another job manager, nobody listens. */
static void report(bool is_last) {
  long long id = 0;
  int rank = 0;
  if (flux_shell_info_unpack(shell, "{s:I s:i}", "jobid", &id, "rank", &rank) < 0) return;
  struct future *answer = flux_rpc_pack(
      flux_shell_get_flux(shell), "daybook.shell-usage", 0, is_last ? 0 : RPC_WITHOUT_RESPONSE,
      "{s:I s:i s:b s:I s:I}", "id", id, "shell", rank, "last", (int)is_last, "cpu_micros",
      (long long)used.cpu_micros, "max_rss_bytes", (long long)used.peak_bytes);
  /* The figures must be in before the job's end is. */
  if (answer && is_last) flux_future_wait_for(answer, PATIENCE_SECONDS);
  flux_future_destroy(answer);
}

static void sample(struct reactor *reactor, struct watcher *watcher, int events, void *data) {
  (void)reactor, (void)watcher, (void)events, (void)data;
  family_add_up(&used, family_measure(0));
  if (samples++ % SAMPLES_PER_REPORT == 0) report(false);
}

static int begin(struct plugin *plugin, const char *topic, void *arguments, void *data) {
  (void)topic, (void)arguments, (void)data;
  shell = flux_plugin_get_shell(plugin);
  int mask = 0;
  if (flux_shell_getopt_unpack(shell, "umask", "i", &mask) > 0) umask((mode_t)mask);
  timer = flux_timer_watcher_create(flux_get_reactor(flux_shell_get_flux(shell)), SAMPLE_SECONDS,
                                    SAMPLE_SECONDS, sample, NULL);
  flux_watcher_start(timer);
  return 0;
}

static int end(struct plugin *plugin, const char *topic, void *arguments, void *data) {
  (void)plugin, (void)topic, (void)arguments, (void)data;
  if (!shell) return 0;
  flux_watcher_destroy(timer);
  family_add_up(&used, family_measure(0));
  report(true);
  return 0;
}

__attribute__((visibility("default"))) int flux_plugin_init(struct plugin *plugin) {
  bool failed = flux_plugin_set_name(plugin, "daybook-usage") < 0 ||
                flux_plugin_add_handler(plugin, "shell.init", begin, NULL) < 0 ||
                flux_plugin_add_handler(plugin, "shell.exit", end, NULL) < 0;
  return failed ? -1 : 0;
}
