"""Uses Flux's two journal consumers and its executor, and prints what they gave."""

import flux
import flux.job
import flux.resource


def past_backlog(consumer):
    consumer.start()
    while not consumer.poll(10).is_empty():
        pass
    return consumer


def stop(consumer):
    consumer.stop()
    while consumer.poll(10):
        pass


handle = flux.Flux()
jobspec = flux.job.JobspecV1.from_command(["/bin/true"])
jobspec.cwd = "/"

jobs = past_backlog(flux.job.JournalConsumer(handle, full=True, include_sentinel=True))
flux.job.submit(handle, jobspec)
names = [jobs.poll(10).name]
while names[-1] != "clean":
    names.append(jobs.poll(10).name)
print(names[0], names[-1])
stop(jobs)

nodes = past_backlog(flux.resource.ResourceJournalConsumer(handle, include_sentinel=True))
handle.rpc("resource.drain", {"targets": "2", "reason": "x"}).get()
handle.rpc("resource.undrain", {"targets": "2"}).get()
print(nodes.poll(10).name, nodes.poll(10).name)
stop(nodes)

with flux.job.FluxExecutor() as executor:
    print(executor.submit(jobspec).result())
