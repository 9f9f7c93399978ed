"""A Flux module that offers each new configuration to Daybook, and returns its refusal."""

import errno
import time
from typing import Any

from flux.brokermod import BrokerModule, request_handler

# Flux answers no config.get while it waits for us, and a restarting daemon needs one.
OFFER_SECONDS = 10
ANSWER_SECONDS = 20


class ConfigForwarder(BrokerModule):
    @request_handler("config-reload")
    def config_reload(self, request: Any) -> None:
        # The relay keeps a request for the next daemon, which must not take one that we gave up.
        offer = {"config": request.payload, "expires": time.time() + OFFER_SECONDS}
        try:
            self.handle.rpc("daybook.config-offer", offer).wait_for(ANSWER_SECONDS).get()
        except OSError as error:
            absent = error.errno in (errno.ENOSYS, errno.ETIMEDOUT)
            reason = "Daybook is not answering; try again" if absent else error.strerror
            # Flux would take ENOSYS for consent.
            self.handle.respond_error(request, errno.EAGAIN if absent else errno.EINVAL, reason)
        else:
            self.handle.respond(request)
