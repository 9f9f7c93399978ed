#!/usr/bin/env python3
"""Mails each user when a job of theirs ends.

    daybook tail --follow --cursor-file mail.cursor --event clean | mail-on-end.py

The cursor file lets it go on after a restart. Mail goes to the job's own user on this host, through
sendmail, so a job cannot have it sent to anyone else.
"""

import json
import pwd
import subprocess
import sys
from email.message import EmailMessage
from typing import Any


def ask(*arguments: str) -> list[dict[str, Any]]:
    answer = subprocess.run(["daybook", *arguments], stdout=subprocess.PIPE, check=False).stdout
    return [json.loads(line) for line in answer.splitlines()]


def message(job: dict[str, Any]) -> EmailMessage:
    mail = EmailMessage()
    mail["To"] = pwd.getpwuid(job["userid"]).pw_name
    mail["Subject"] = f"Job {job['jobid']} {job['result'].lower()}"
    details = ("name", "cwd", "nodelist", "exception_note", "usage")
    mail.set_content("".join(f"{key}: {job[key]}\n" for key in details if job.get(key)))
    return mail


for line in sys.stdin:
    for ended in ask("jobs", "--json", str(json.loads(line)["id"])):
        # An array would send a mail for each of its jobs, so only its failures are told.
        if "requeued_as" not in ended and not ("array_id" in ended and ended["success"]):
            subprocess.run(["sendmail", "-t", "-i"], input=bytes(message(ended)), check=True)
