// The panel of one job or one node.

function jobLink(app, job, time = app.time) {
  return element('span', coloured('span.swatch', job.ended <= time ? job.result : 'active'),
    app.link({ job: job.id, node: null }, shorten(job.name, 120)));
}

const timeLink = (app, time) =>
  (time < 0 ? app.model.clock.short(time) : app.link({ at: time }, app.model.clock.short(time)));

/** Text in which the ids of this history's jobs are links. */
function withJobLinks(app, text) {
  return text.split(/([fƒ][1-9A-Za-z]+)/).map(word => {
    const job = app.model.jobsById.get(word.replace('ƒ', 'f'));
    return job ? Object.assign(app.link({ job: job.id, node: null }, word), { title: job.name }) : word;
  });
}

const panelHeading = (app, ...title) =>
  element('div.bar', element('h2', ...title), element('span.buttons', app.link({ job: null, node: null }, 'Close')));

/** Changes of view that bring a job into the timeline, large enough to see. */
function revealing({ length, rows }, job) {
  const life = Math.min(job.ended, length) - job.submitted;
  const isBrief = life > 0 && life < length / 50;
  const isCrowded = rows.length > 200 && job.blocks.length > 0;
  const top = clamp(job.blocks[0] - 20, 0, rows.length - 100);
  return {
    view: 'timeline',
    from: isBrief ? Math.max(0, job.submitted - 4 * life) : null, to: isBrief ? Math.min(length, job.submitted + 5 * life) : null,
    top: isCrowded ? top : null, bottom: isCrowded ? top + 100 : null,
  };
}

function jobFacts(app, job, details = {}) {
  const { model, model: { clock, length }, time } = app;
  const ran = job.ranBy(length);
  return facts({
    Id: `${job.id} = ${job.alias}`,
    State: [job.stateAt(time) ?? 'not yet submitted', muted(` (as of ${clock.short(time)})`)],
    Later: job.ended > time && job.ended < Infinity && [`${job.result} at `, timeLink(app, job.ended)],
    User: job.user,
    Bank: job.bank,
    Queue: job.queue,
    Submitted: clock.full(job.submitted),
    Ran: job.started < Infinity && [`${duration(ran)} from `, timeLink(app, job.started), ' · ', app.link(revealing(model, job), 'on the timeline')],
    Nodes: details.nodes,
    Size: [job.cores && plural(job.cores, 'core'), details.gpus && plural(details.gpus, 'GPU'), details.memory && bytes(details.memory)]
      .filter(Boolean).join(', '),
    'CPU time': details.cpuSeconds !== undefined
      && `${duration(details.cpuSeconds)}${ran && job.cores ? `, ${percent(details.cpuSeconds, ran * job.cores)} of its cores` : ''}`,
    'Peak memory': details.peakMemory && bytes(details.peakMemory),
  });
}

function jobFailure(app, job, { first: firstId, name, detail, after, nodeEventTime }) {
  const lines = firstId === job.id ? [detail] : [`It depended on ${after}.`, `The first to fail was ${name} (${firstId}): ${detail}`];
  if (nodeEventTime !== null) lines.push(`At ${app.model.clock.short(nodeEventTime)}, ${job.failure}`);
  return [element('h3', 'Root cause'), ...lines.map(line => element('p', ...withJobLinks(app, line)))];
}

function jobStory(app, job, details) {
  const { clock, length } = app.model;
  const waited = job.waitedBy(length);
  const wait = ([from, to, cause, detail]) => {
    const share = element('div.share');
    share.style.marginLeft = `${Math.min((100 * (from - job.submitted)) / waited, 99)}%`;
    share.style.width = `${clamp((100 * (to - from)) / waited, 1, 100)}%`;
    return element('div.entry', row([element('b', cause)], [timeLink(app, from), ' · ', duration(to - from)]),
      share, ...withJobLinks(app, detail));
  };
  const event = ([time, name, context]) => element('div.entry',
    row([name, time > app.time ? muted(' (later)') : ''], [muted(clock.precise(time))]), element('code', context));
  return [
    ...(details.failure ? jobFailure(app, job, details.failure) : []),
    element('h3', !details.knowsWait ? 'The source does not say how long it waited' : waited ? `Why it waited ${duration(waited)}` : 'It did not wait'),
    app.rows('wait', details.waits, 50, wait, ''),
    element('h3', 'Eventlog'),
    app.rows('events', details.events, 50, event, '')];
}

function showJob(app, job) {
  const { details, problem } = app.detailsOf(job);
  fill('details',
    panelHeading(app, coloured('span.swatch', job.result), job.name),
    jobFacts(app, job, details),
    ...(details ? jobStory(app, job, details) : [element('p.muted', problem ?? 'Reading its story…')]));
}

function showNode(app, node) {
  const { model, time } = app;
  const jobs = model.jobs.filter(job => job.started <= time && job.ranOnAny([node.index]));
  const outages = model.outages.filter(outage => outage.from <= time && outage.kind !== 'absent' && outage.rows?.includes(node.index));
  const state = nodeStates(model, model.at(time), time)[node.index];
  const showOutage = ({ kind, reason, from, to }) =>
    row([element('b', kind), ` ${reason}`], [timeLink(app, from), ' · ', duration(Math.min(to, time) - from)]);
  const showRun = job => row([jobLink(app, job), ' ', muted(`${job.user}, ${job.stateAt(time)}`)], [timeLink(app, job.started)]);
  fill('details',
    panelHeading(app, node.name),
    facts({
      State: [nodeCondition(model, state), muted(` (as of ${model.clock.short(time)})`)],
      Rack: node.rack,
      Cores: node.cores && number(node.cores),
      Jobs: `${number(jobs.length)}, of which ${number(d3.sum(jobs, job => job.hasFailedBy(time)))} did not complete`,
    }),
    element('h3', 'Outages'),
    app.rows('outages', outages.reverse(), 10, showOutage, model.knowsDownTimes ? 'None.' : 'None that is recorded.'),
    element('h3', 'What ran on it'),
    jobs.length ? app.paged('ran', jobs, 50, page => element('div', ...page.map(showRun)), (a, b) => b.started - a.started) : muted('No job.'));
}

function showDetails(app) {
  const { shown, model, job } = app;
  const node = model.nodes.find(({ name }) => name === shown.node);
  byId('details').hidden = !shown.job && !shown.node;
  if (job) showJob(app, job);
  else if (node) showNode(app, node);
  else fill('details', panelHeading(app, 'Not in this history'), shown.job ?? shown.node ?? '');
}
