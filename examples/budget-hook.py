#!/usr/bin/env python3
"""A run hook that gives each user a budget of core-hours, and charges a job its time limit.

    [dispatch]
    hook = ["/etc/daybook/budget-hook.py", "1000"]

The accounts are in memory, so they start afresh with the hook. A site would use its database.
"""

import json
import sys
from collections import defaultdict

BUDGET = float(sys.argv[1])
spent = defaultdict(float)  # by user
charged = {}  # by job


def size(idset):
    """How many ids there are in a set such as "0-3,8"."""
    ranges = (part.split("-") for part in idset.split(","))
    return sum(int(ends[-1]) - int(ends[0]) + 1 for ends in ranges)


def refusal(job):
    """Why the job may not run, or None once it has been charged."""
    user = job["userid"]
    spent[user] -= charged.pop(job["id"], 0)  # An accepted job may be asked about again.

    hours = job["jobspec"]["attributes"]["system"].get("duration", 0) / 3600
    if not hours:
        return "a job needs a time limit to be charged; give one with -t"
    nodes = job["R"]["execution"]["R_lite"]
    cost = hours * sum(size(n["rank"]) * size(n["children"]["core"]) for n in nodes)
    left = BUDGET - spent[user]
    if cost > left:
        return f"over budget: it needs {cost:g} core-hours and {left:g} are left"

    spent[user] += cost
    charged[job["id"]] = cost
    return None


for line in sys.stdin:
    job = json.loads(line)
    reason = refusal(job)
    answer = {"accept": False, "reason": reason} if reason else {"accept": True}
    print(json.dumps({"id": job["id"], **answer}), flush=True)
