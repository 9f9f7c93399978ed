// One job's panel: what it was, why it failed, why it waited, and its eventlog.

const jobLink = (report, job) =>
  element('span.job', coloured('span.swatch', job.result), link(job.name, () => report.reveal(job)));

/** Text in which the ids of this report's jobs are links. */
function withJobLinks(report, text) {
  return text.split(/([fƒ][1-9A-Za-z]+)/).map(word => {
    const job = report.model.jobsById.get(word.replace('ƒ', 'f'));
    return job ? Object.assign(link(word, () => report.reveal(job)), { title: job.name }) : word;
  });
}

function jobFacts({ clock, length }, job, details) {
  const facts = {
    Id: `${job.id} = ${job.decimal}`,
    Result: job.result === 'active' ? `still ${job.leftQueue === Infinity ? 'pending' : 'running'}` : job.result,
    User: job.queue ? `${job.user}, in queue ${job.queue}` : String(job.user),
    Submitted: clock.full(job.submitted),
    Ran: job.runs.length && `${duration(Math.min(job.ended, length) - job.leftQueue)} from ${clock.short(job.leftQueue)}`,
    Nodes: details.nodes && `${details.nodes} (${plural(job.cores, 'core')})`,
  };
  return element('dl', ...Object.entries(facts).filter(([, value]) => value)
    .flatMap(([term, value]) => [element('dt', term), element('dd', value)]));
}

function jobFailure(report, job, { first, name, detail, after, nodeEventTime }) {
  const lines = first === job.id ? [detail] : [`It depended on ${after}.`, `The first to fail was ${name} (${first}): ${detail}`];
  if (nodeEventTime !== null) lines.push(`At ${report.model.clock.short(nodeEventTime)}, ${job.failure}`);
  return [element('h3', 'Root cause'), ...lines.map(line => element('p', ...withJobLinks(report, line)))];
}

function jobWait(report, job, [from, to, cause, detail]) {
  const share = element('div.share');
  share.style.marginLeft = `${Math.min((100 * (from - job.submitted)) / job.waited, 99)}%`;
  share.style.width = `${Math.max((100 * (to - from)) / job.waited, 1)}%`;
  return element('div.entry',
    row([element('b', cause)], [muted(report.model.clock.short(from), ' · '), duration(to - from)]),
    share, ...withJobLinks(report, detail));
}

function showJob(report, job, details) {
  const event = ([time, name, context]) =>
    element('div.entry', row([name], [muted(report.model.clock.precise(time))]), element('code', context));
  byId('job').replaceChildren(
    element('h2', coloured('span.swatch', job.result), job.name),
    jobFacts(report.model, job, details),
    ...(details.failure ? jobFailure(report, job, details.failure) : []),
    element('h3', job.waited ? `Why it waited ${duration(job.waited)}` : 'It did not wait'),
    paged(details.waits, wait => jobWait(report, job, wait)),
    element('h3', 'Eventlog'),
    paged(details.events, event));
}
