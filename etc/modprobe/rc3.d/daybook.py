"""Lets Daybook finish its writes to the KVS, and stop, before Flux unloads what it needs."""

from pathlib import Path

from flux.modprobe import Context, task


@task(
    "daybook-detach",
    ranks="0",
    needs_attrs=["!jobid"],
    after=["job-list", "job-ingest", "job-exec"],
    before=["resource", "kvs"],
)
def detach(context: Context) -> None:
    # Without this file, the daemon is not started again.
    flag = Path(context.attr_get("rundir"), "daybook.attached")
    if flag.exists():
        flag.unlink()
    try:
        context.rpc("job-manager.detach").wait_for(10).get()
    except OSError as error:
        print(f"Daybook was not attached, and will catch up at its next start: {error}")
