#!/usr/bin/env python3
"""A priority plugin: urgency comes first and, within an urgency, the shorter job.

    [priority]
    type = "command"
    command = ["/etc/daybook/priority.py"]
"""

import json
import sys

WEEK = 7 * 24 * 3600


def priority(job):
    seconds = job["jobspec"]["attributes"]["system"].get("duration") or WEEK  # 0 is no limit
    return job["urgency"] * 1_000_000 + WEEK - int(min(seconds, WEEK))


for line in sys.stdin:
    job = json.loads(line)
    print(json.dumps({"id": job["id"], "priority": priority(job)}), flush=True)
