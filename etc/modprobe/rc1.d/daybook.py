"""Starts Flux with Daybook as its job manager and scheduler. docs/attached.md has the settings."""

import json
import subprocess
import time
from pathlib import Path
from typing import Dict, Optional

import flux
from flux.modprobe import Context, task

PATIENCE_SECONDS = 600
HOME = Path(__file__).resolve().parents[3]
SETTINGS = ("DAYBOOK_STATE", "DAYBOOK_CONFIG", "DAYBOOK_HTTP", "DAYBOOK_MEMBER", "DAYBOOK_EXTERNAL")

# An instance passes its environment on. This tells an inner one which settings are taken.
TAKEN = "DAYBOOK_OUTER_INSTANCE"


def own_settings(context: Context) -> Dict[str, str]:
    given = {name: context.getenv(name) for name in SETTINGS}
    taken = json.loads(context.getenv(TAKEN) or "{}")
    return {name: value for name, value in given.items() if value and value != taken.get(name)}


def is_serving(context: Context) -> bool:
    try:
        context.rpc("job-manager.getinfo").wait_for(1).get()
        return True
    except OSError:
        return False


def start(
    context: Context, settings: Dict[str, str], state: str, flag: Path, log: Path
) -> "subprocess.Popen[bytes]":
    command = ["sh", str(HOME / "libexec/keep-attached.sh"), str(flag)]
    command += [context.attr_get("broker.pid"), str(HOME / "bin/daybook")]
    command += ["serve", "--attach", "--state", state]
    for option in ("config", "http", "member"):
        value = settings.get(f"DAYBOOK_{option.upper()}")
        if value:
            command += [f"--{option}", value]
    with log.open("a") as out:
        return subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=out, stderr=out, start_new_session=True
        )


def attach(context: Context) -> None:
    settings = own_settings(context)
    flux_state = context.attr_get("statedir") or context.attr_get("rundir")
    log = Path(flux_state, "daybook.log")
    flag = Path(context.attr_get("rundir"), "daybook.attached")
    if flag.exists():
        flag.unlink()

    passed_on = {name: context.getenv(name) for name in SETTINGS}
    daemon: Optional["subprocess.Popen[bytes]"] = None
    if "DAYBOOK_EXTERNAL" not in settings:
        state = settings.get("DAYBOOK_STATE", str(Path(flux_state, "daybook")))
        daemon = start(context, settings, state, flag, log)
        # So that the initial program's daybook replay and tail find it.
        context.setenv("DAYBOOK_STATE", state)
        passed_on["DAYBOOK_STATE"] = state
    context.setenv(TAKEN, json.dumps(passed_on))

    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_serving(context):
        if daemon and daemon.poll() is not None:
            said = log.read_text(errors="replace").splitlines()[-1:]
            raise RuntimeError(f"{' '.join(said)} (from {log})")
        if time.monotonic() > deadline:
            raise RuntimeError(f"Daybook did not attach within {PATIENCE_SECONDS} s")
        time.sleep(0.05)
    flag.touch()


def is_inside_a_job() -> bool:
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
        provides=["job-manager", "job-list", "sched", "feasibility", "sched-fluxion-resource"],
        requires=["resource", "kvs"],
        after=["resource", "kvs"],
    )(attach)
