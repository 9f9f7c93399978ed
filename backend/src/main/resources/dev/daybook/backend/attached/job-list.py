"""A Flux module in the place of job-list, which passes requests to Daybook and its answers back.

An error here would stop the broker. So topics are matched whole, and no payload is ever read.
"""

from typing import Any

from flux.brokermod import BrokerModule
from flux.constants import (
    FLUX_MSGTYPE_REQUEST,
    FLUX_MSGTYPE_RESPONSE,
    FLUX_ROLE_ALL,
    FLUX_ROLE_OWNER,
)

METHODS = ("list", "list-id", "list-attrs", "job-stats", "stats-get")


class ListingForwarder(BrokerModule):
    def run(self) -> None:
        for topic in (f"job-list.{method}" for method in METHODS):
            self.forward(FLUX_MSGTYPE_REQUEST, topic, f"daybook.{topic}")
            self.forward(FLUX_MSGTYPE_RESPONSE, f"daybook.{topic}", topic)
        self.forward(FLUX_MSGTYPE_REQUEST, "job-list.disconnect", "daybook.disconnect")
        super().run()

    def forward(self, kind: int, topic: str, new_topic: str) -> None:
        """A message keeps its route and its sender's credentials, which Daybook checks."""

        def send_on(handle: Any, watcher: Any, message: Any, unused: Any) -> None:
            message.topic = new_topic
            handle.send(message)

        senders = FLUX_ROLE_ALL if kind == FLUX_MSGTYPE_REQUEST else FLUX_ROLE_OWNER
        self.handle.msg_watcher_create(send_on, kind, topic, rolemask=senders).start()
