"""Lets Daybook finish its writes to the KVS, and stop, before Flux unloads what it needs."""

from flux.modprobe import task


@task(
    "daybook-detach",
    ranks="0",
    needs_attrs=["!jobid"],
    after=["job-list", "job-ingest", "job-exec"],
    before=["resource", "kvs"],
)
def detach(context):
    try:
        context.rpc("job-manager.detach").wait_for(10).get()
    except OSError as error:
        print(f"Daybook was not attached, and will catch up at its next start: {error}")
