/* The few calls of flux-shell-plugins(7) and libflux that the plugin makes. The job shell provides
 * them as it loads the plugin, so building Daybook needs no Flux. */
#ifndef API_H
#define API_H

#include <stdint.h>

struct plugin;
struct shell;
struct broker;
struct reactor;
struct watcher;
struct future;

int flux_plugin_set_name(struct plugin *, const char *name);
int flux_plugin_add_handler(struct plugin *, const char *topic,
                            int (*handler)(struct plugin *, const char *, void *, void *), void *);
struct shell *flux_plugin_get_shell(struct plugin *);
struct broker *flux_shell_get_flux(struct shell *);
int flux_shell_info_unpack(struct shell *, const char *format, ...);
int flux_shell_getopt_unpack(struct shell *, const char *option, const char *format, ...);
struct reactor *flux_get_reactor(struct broker *);
struct watcher *flux_timer_watcher_create(struct reactor *, double after, double repeat,
                                          void (*tick)(struct reactor *, struct watcher *, int,
                                                       void *),
                                          void *);
void flux_watcher_start(struct watcher *);
void flux_watcher_destroy(struct watcher *);
struct future *flux_rpc_pack(struct broker *, const char *topic, uint32_t rank, int flags,
                             const char *format, ...);
int flux_future_wait_for(struct future *, double seconds);
void flux_future_destroy(struct future *);

enum { RPC_WITHOUT_RESPONSE = 1 };

#endif
