// The history in a few sentences: what is wrong at the instant, what went wrong before, and whom it hit.

const SOURCES = {
  journal: 'Daybook’s journal', flux: 'Flux’s history', slurm: 'Slurm’s log', pbs: 'PBS’s log', swf: 'A workload trace',
};

/** Nodes that are not meant to take jobs are no trouble. */
const isTrouble = ({ kind, from, to }) => kind !== 'absent' && kind !== 'excluded' && from < to;
const queueName = name => (name ? `queue ${name}` : 'the queue');
const userName = user => (/^\d+$/.test(user) ? `user ${user}` : user);
const usersOf = jobs => some(d3.groupSort(jobs, ({ length }) => -length, job => job.user).map(userName));

function describeOutage({ kind, subject, reason, rows }) {
  const what = kind === 'backend' ? 'backend not running' : `${rows ? shorten(subject, 60) : queueName(subject)} ${kind}`;
  return reason ? `${what} (${shorten(reason, 200)})` : what;
}

/** The jobs that were lost with an outage's nodes, and those that depended on them. */
function victimsOf(outage, failed) {
  if (outage.kind !== 'down' && outage.kind !== 'shrunk') return [];
  const causes = new Set(failed
    .filter(job => job.exception === 'node-failure' && Math.abs(job.finished - outage.from) <= 5 && job.ranOnAny(outage.rows))
    .map(job => job.failure));
  return failed.filter(job => causes.has(job.failure) && job.finished >= outage.from - 5 && job.finished < outage.to + 5);
}

function outageItem(app, outage, failed) {
  const { model, time } = app;
  const { kind, from, to, subject } = outage;
  const since = from === -Infinity ? ['before this history'] : [app.link({ at: Math.max(from, 0) }, model.clock.short(from))];
  const length = from === -Infinity ? '' : `, for ${duration(Math.min(to, time) - from)}`;
  const victims = victimsOf(outage, failed);
  const held = kind !== 'backend' && kind !== 'stopped' ? [] : model.jobs.filter(job =>
    job.submitted < Math.min(to, time) && job.leftQueue > from && (kind === 'backend' || job.queue === subject));
  return element('li', describeOutage(outage), to > time ? ' since ' : ' from ', ...since, length, '.',
    victims.length ? ` It failed ${plural(victims.length, 'job')} of ${usersOf(victims)}.` : '',
    held.length ? ` Meanwhile ${plural(held.length, 'job')} of ${usersOf(held)} waited.` : '');
}

/** The jobs that had failed by an instant, by root cause, the commonest first. */
function failuresBy({ jobs }, time) {
  return d3.sort(d3.groups(jobs.filter(job => job.hasFailedBy(time)), job => job.failure), ([, all]) => -all.length);
}

function noFailure(model) {
  return model.warnings.length ? 'No job failed in the part that could be read.' : 'No job failed.';
}

function longestWaits({ jobs }, time, count) {
  return first(jobs.filter(job => job.waitedBy(time) >= 1), count, (a, b) => b.waitedBy(time) - a.waitedBy(time));
}

function causeLink(app, cause, jobs) {
  return app.link({ view: 'jobs', cause, q: null }, plural(jobs.length, 'job'));
}

function showSummary(app, then) {
  const { model, time } = app;
  const groups = failuresBy(model, time);
  const failed = groups.flatMap(([, jobs]) => jobs);
  const present = then.outages.filter(isTrouble);
  const harm = ({ kind }) => ({ down: 3, shrunk: 2, backend: 1 })[kind] ?? 0;
  const past = d3.sort(model.outages.filter(outage => isTrouble(outage) && outage.to <= time),
    outage => -harm(outage), outage => outage.from - outage.to);
  const list = (name, items, show) => app.paged(name, items, 4, page => element('ul', ...page.map(show)));
  const heading = text => element('p', element('b', text));
  const [longest] = longestWaits(model, time, 1);
  const isNow = app.shown.at === null && model.isRunning;
  fill('summary',
    element('p', element('b', isNow ? 'Now' : `At ${model.clock.full(time)}`), `: ${countsOf(model, then)}.`,
      present.length || !model.knowsDownTimes || model.isRunning === false ? '' : ' Nothing is out of service.'),
    ...(present.length ? [heading('Out of service'), list('present', present, each => outageItem(app, each, failed))] : []),
    ...(past.length ? [heading('Earlier outages'), list('past', past, each => outageItem(app, each, failed))] : []),
    heading(failed.length ? `${plural(failed.length, 'job')} did not complete` : noFailure(model)),
    list('causes', groups, ([cause, jobs]) => element('li', causeLink(app, cause, jobs), ` of ${usersOf(jobs)}: ${shorten(cause, 200)}. `,
      jobs.length > 1 ? 'The last was at ' : 'That was at ', timeLink(app, d3.max(jobs, job => job.ended)), '.')),
    longest ? element('p', 'The longest wait was ', duration(longest.waitedBy(time)), ', of ', jobLink(app, longest), ` (${userName(longest.user)}).`) : '');
}

function showHeading({ model, time }) {
  const { clock, length, jobs, nodes, hosts } = model;
  const machine = !nodes.length ? 'Daybook' : hosts.length <= 40 ? hosts : `${nodes[0].name} and ${plural(nodes.length - 1, 'other node')}`;
  byId('title').textContent = machine;
  document.title = model.isEmpty ? 'Daybook' : `${machine}, ${clock.iso(length).slice(0, 10)} · Daybook`;
  fill('period', model.isEmpty ? 'History has nothing in this period.'
    : `${SOURCES[model.kind]} in ${model.source}, ${clock.full(0)} to ${clock.full(length)} (${duration(length)})`);
  const totals = {
    Jobs: number(d3.sum(jobs, job => job.submitted <= time)),
    'Did not complete': number(d3.sum(jobs, job => job.hasFailedBy(time))),
    Nodes: nodes.length ? `${number(nodes.length)}${model.knowsNodeSizes ? '' : ' seen'}` : 'unknown',
    Utilization: model.cores && time > 0 ? percent(d3.sum(jobs, job => model.charge(job, time)), model.cores * time) : 'unknown',
  };
  fill('totals', ...Object.entries(totals).map(([term, value]) => element('div', element('dt', term), element('dd', value))));
}

function showNotices({ model, trouble }) {
  const { warnings, clock, length } = model;
  const notices = [
    trouble && `This page is not being updated: ${trouble}.`,
    model.isRunning === false && !model.isEmpty && `The backend is not running. Its last sign of life was at ${clock.full(length)}.`,
    warnings.length && `This may be incomplete: ${some(warnings, 5)}.`,
    !model.knowsDownTimes && 'This source does not record lost nodes, so a node with no job may have been down.',
    model.isSampled && 'This history is large, so waits were sampled and their causes may change a little late. '
      + 'daybook replay why is exact.',
  ];
  fill('notices', ...notices.filter(Boolean).map(text => element('p', text)));
}
