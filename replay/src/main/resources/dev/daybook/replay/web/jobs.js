// The table of jobs, as they stood at the instant.

/** For each column: its heading, what it sorts by, how that is shown, and whether it is a number. */
function jobColumns(app) {
  const { model: { clock }, time } = app;
  const same = value => value;
  return {
    name: ['Name', job => job.name, (_, job) => jobLink(app, job)],
    id: ['Id', job => job.submitted, (_, job) => (app.model.kind === 'journal' || app.model.kind === 'flux' ? job.id : job.alias)],
    user: ['User', job => job.user, same],
    bank: ['Bank', job => job.bank, same],
    queue: ['Queue', job => job.queue, same],
    state: ['State', job => job.stateAt(time), same],
    submitted: ['Submitted', job => job.submitted, at => clock.short(at)],
    waited: ['Waited', job => job.waitedBy(time), duration, true],
    ran: ['Ran', job => job.ranBy(time), (seconds, job) => (job.started <= time ? duration(seconds) : ''), true],
    cores: ['Cores', job => job.cores, cores => (cores ? number(cores) : ''), true],
  };
}

function showJobs(app) {
  const { model, shown, time } = app;
  const columns = jobColumns(app);
  const order = Object.hasOwn(columns, shown.sort?.replace(/^-/, '')) ? shown.sort : '-submitted';
  const [sorted, direction] = order.startsWith('-') ? [order.slice(1), -1] : [order, 1];
  const keyOf = columns[sorted][1];
  const compare = (a, b) => direction * (d3.ascending(keyOf(a), keyOf(b)) || a.submitted - b.submitted || d3.ascending(a.id, b.id));
  const found = search(model, shown.q ?? '', shown.cause, time);
  const cells = Object.entries(columns).map(([name, [heading, key, show, isNumber]]) => {
    const next = name === sorted ? direction > 0 : isNumber;
    const arrow = name !== sorted ? '' : direction > 0 ? ' ▲' : ' ▼';
    return [app.link({ sort: next ? `-${name}` : name }, heading, arrow), job => show(key(job), job), isNumber];
  });
  fill('matches',
    element('p', `${plural(found.length, 'job')} found`,
      ...(shown.cause ? [` with the root cause “${shown.cause}”. `, app.link({ cause: null }, 'Show any cause')] : [])),
    found.length ? app.paged('jobs', found, 50, page => table(cells, page), compare) : '');
}
