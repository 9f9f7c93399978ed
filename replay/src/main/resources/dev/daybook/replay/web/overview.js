// The opening view: the summary, the nodes by rack, the queues, and use over time.

/** With more nodes than this, only those that are out of service are drawn. */
const MOST_NODES_DRAWN = 1024;

/** For each row at an instant: its outage, its count of jobs, and the share of its cores that they hold. */
function nodeStates(model, then, time) {
  const states = model.rows.map(() => ({ outage: null, jobs: 0, share: 0 }));
  for (const outage of then.outages) for (const at of outage.rows ?? NONE) states[at].outage = outage;
  for (const job of then.running) {
    const seen = new Set();
    job.eachBlock((top, count, cores) => {
      for (let at = top; at < top + count; at++) {
        if (!seen.has(at)) states[at].jobs++;
        seen.add(at);
        if (job.stateAt(time) === 'running') states[at].share += cores ? cores / (model.rows[at].cores || Infinity) : 1;
      }
    });
  }
  return states;
}

function nodeCondition(model, { outage, jobs }) {
  return outage?.kind ?? (jobs ? 'busy' : model.knowsDownTimes ? 'idle' : 'idle or down');
}

function nodeCell(app, node, state) {
  const cell = app.link({ node: node.name, job: null },
    node.name, element('span', state.jobs && !state.outage ? plural(state.jobs, 'job') : nodeCondition(app.model, state)));
  cell.className = state.outage ? 'node out' : 'node';
  cell.style.setProperty('--busy-share', percent(Math.min(state.share, 1), 1));
  if (state.outage) cell.style.setProperty('--colour', `var(--${state.outage.kind})`);
  return cell;
}

function showRacks(app, then) {
  const { model } = app;
  const states = nodeStates(model, then, app.time);
  const nodes = model.nodes.filter(({ index }) => states[index].outage?.kind !== 'absent');
  const isTroubled = ({ index }) => states[index].outage !== null;
  const racks = d3.sort(d3.groups(nodes, node => node.rack), ([, all]) => nodes.length > MOST_NODES_DRAWN && !all.some(isTroubled));
  const show = ([rack, all]) => element('div',
    element('h3', rack || (racks.length > 1 ? 'In no rack' : 'All nodes'), ' ', muted(
      d3.rollups(all, ({ length }) => length, ({ index }) => nodeCondition(model, states[index]))
        .map(([condition, count]) => `${number(count)} ${condition}`).join(', '))),
    app.paged(`rack ${rack}`, nodes.length > MOST_NODES_DRAWN ? all.filter(isTroubled) : all, 96,
      page => element('div.rack', ...page.map(node => nodeCell(app, node, states[node.index])))));
  fill('racks', nodes.length ? app.paged('racks', racks, 12, page => element('div', ...page.map(show))) : muted('The source names no node.'));
}

function showQueues(app, then) {
  const { model, time } = app;
  const [running, pending] = [then.running, then.pending].map(jobs => d3.group(jobs, job => job.queue));
  const names = d3.sort(new Set([...model.queues, ...running.keys(), ...pending.keys()]));
  const status = name => then.outages.filter(({ rows, kind, subject }) => !rows && kind !== 'backend' && subject === name)
    .map(({ kind }) => kind).join(', ');
  const columns = [
    ['Queue', name => (name ? app.link({ view: 'jobs', q: name, cause: null }, name) : '(unnamed)')],
    ['State', name => (status(name) ? element('b.alarm', status(name)) : model.kind === 'journal' ? 'open' : 'unknown')],
    ['Running', name => number(running.get(name)?.length ?? 0), true],
    ['Pending', name => number(pending.get(name)?.length ?? 0), true],
    ['Oldest wait', name => (pending.has(name) ? duration(d3.max(pending.get(name), job => job.waitedBy(time))) : ''), true]];
  fill('queues', names.length ? app.paged('queues', names, 12, page => table(columns, page)) : muted('No queue had a job then.'));
}

function showOverview(app) {
  const then = app.model.at(app.time);
  showSummary(app, then);
  showRacks(app, then);
  showQueues(app, then);
  app.charts.use.draw();
}
