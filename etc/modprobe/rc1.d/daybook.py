"""Starts Flux with Daybook as its job manager and scheduler. docs/attached.md has the settings."""

import subprocess
import time
from pathlib import Path

import flux
from flux.modprobe import task

PATIENCE_SECONDS = 600


def is_serving(context):
    try:
        context.rpc("job-manager.getinfo").wait_for(1).get()
        return True
    except OSError:
        return False


def start(context):
    """Returns the daemon, and the file that has its messages."""
    flux_state = context.attr_get("statedir") or context.attr_get("rundir")
    state = Path(context.getenv("DAYBOOK_STATE") or Path(flux_state, "daybook"))
    launcher = Path(__file__).resolve().parents[3] / "bin/daybook"
    command = [launcher, "serve", "--attach", "--state", state]
    for option in ("config", "http"):
        value = context.getenv(f"DAYBOOK_{option.upper()}")
        if value:
            command += [f"--{option}", value]
    # So that the initial program's daybook commands find it.
    context.setenv("DAYBOOK_STATE", str(state))
    log = Path(flux_state, "daybook.log")
    with log.open("a") as out:
        daemon = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, start_new_session=True
        )
    return daemon, log


def attach(context):
    daemon, log = (None, None) if context.getenv("DAYBOOK_EXTERNAL") else start(context)
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_serving(context):
        if daemon and daemon.poll() is not None:
            said = log.read_text(errors="replace").splitlines()[-1:]
            raise RuntimeError(f"{' '.join(said)} (from {log})")
        if time.monotonic() > deadline:
            raise RuntimeError(f"Daybook did not attach within {PATIENCE_SECONDS} s")
        time.sleep(0.05)


def is_inside_a_job():
    try:
        return bool(flux.Flux().attr_get("jobid"))
    except FileNotFoundError:
        return False


# A batch job's instance keeps Flux's own job manager. needs_attrs cannot say so, because modprobe
# chooses who provides a service before it looks at that.
if not is_inside_a_job():
    daybook = task(
        "daybook",
        ranks="0",
        priority=1000,
        provides=["job-manager", "sched", "feasibility", "sched-fluxion-resource"],
        requires=["resource", "kvs"],
        after=["resource", "kvs"],
    )(attach)
