// The report's data, and what follows from it. Times are seconds from the report's beginning.

/** In the order of drawing, so that a failure shows where many jobs share a pixel. */
const RESULTS = ['completed', 'active', 'canceled', 'timeout', 'failed'];

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip'))).json();
}

/** A quantity that changes in steps: the sum of some [from, to, amount] stretches. */
class Series {
  constructor(stretches) {
    const changes = new Map();
    for (const [from, to, amount] of stretches) {
      changes.set(from, (changes.get(from) ?? 0) + amount);
      changes.set(to, (changes.get(to) ?? 0) - amount);
    }
    changes.delete(Infinity);
    let sum = 0;
    this.times = Float64Array.from(changes.keys()).sort();
    this.values = this.times.map(time => (sum += changes.get(time)));
  }

  /** How many steps there have been by a time. */
  stepsBy(time) {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.times[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  at(time) { return this.values[this.stepsBy(time) - 1] ?? 0; }

  peak(from, to) {
    let most = this.at(from);
    for (let i = this.stepsBy(from); this.times[i] < to; i++) most = Math.max(most, this.values[i]);
    return most;
  }

  mean(from, to) {
    let [sum, since, value] = [0, from, this.at(from)];
    for (let i = this.stepsBy(from); this.times[i] < to; i++) {
      sum += value * (this.times[i] - since);
      since = this.times[i];
      value = this.values[i];
    }
    return to > from ? (sum + value * (to - since)) / (to - from) : value;
  }
}

function readJob(fields, index, length) {
  const [id, decimal, name, user, queue, result, submitted, left, ended, cores, blocks, suspensions,
    waitCause, failure] = fields;
  // A job computes from its start to its end, but for the stretches in which it is suspended.
  const edges = blocks.length ? [left, ...suspensions, ended ?? Infinity] : [];
  const runs = [];
  for (let i = 0; i + 1 < edges.length; i += 2) runs.push([edges[i], edges[i + 1]]);
  return {
    index, id, decimal, user, queue, result, submitted, cores, blocks, runs, waitCause, failure,
    name: name || id, leftQueue: left ?? Infinity, ended: ended ?? Infinity, waited: (left ?? length) - submitted,
  };
}

class Model {
  constructor(summary) {
    const { title, length, zone, exact, warnings, marks, jobsPerBlock } = summary;
    Object.assign(this, { title, length, zone, exact, warnings, marks, jobsPerBlock });
    this.clock = new Clock(summary);
    this.rows = summary.rows.map(([name, cores, width]) => ({ name, cores, width }));
    this.nodeCount = this.rows.filter(node => node.name).length;
    this.outages = summary.outages.map(outage => ({ ...outage, to: outage.to ?? Infinity }));
    this.jobs = summary.jobs.map((fields, index) => readJob(fields, index, length));
    this.jobsById = new Map(this.jobs.map(job => [job.id, job]));

    const coresOf = nodes => nodes.reduce((sum, node) => sum + node.cores, 0);
    const ran = this.jobs.filter(job => job.runs.length);
    this.drawOrder = RESULTS.flatMap(result => ran.filter(job => job.result === result));
    this.cores = coresOf(this.rows);
    this.pending = new Series(this.jobs.map(job => [job.submitted, job.leftQueue, 1]));
    this.running = new Series(ran.map(job => [job.leftQueue, job.ended, 1]));
    this.busyCores = new Series(ran.flatMap(job => job.runs.map(run => [...run, job.cores])));
    this.lostCores = new Series(
      this.outages.map(({ from, to, rows }) => [from, to, coresOf(rows.map(at => this.rows[at]))]));
  }

  async details(job) {
    return (await unpack(`details-${Math.floor(job.index / this.jobsPerBlock)}`))[job.index % this.jobsPerBlock];
  }

  outagesAt(time) { return this.outages.filter(({ from, to }) => from <= time && time < to); }

  /** An exact id finds only its job. Otherwise every word must match something. */
  search(query) {
    const id = query.replace(/^ƒ/, 'f');
    const exact = this.jobsById.get(id) ?? this.jobs.find(job => job.decimal === id);
    if (exact) return [exact];
    return id.toLowerCase().split(/\s+/).reduce((jobs, word) => {
      const node = this.rows.findIndex(({ name }) => name.toLowerCase() === word);
      return jobs.filter(job => job.name.toLowerCase().includes(word) || job.id.toLowerCase().startsWith(word)
        || [job.result, job.queue.toLowerCase(), String(job.user)].includes(word)
        || (node >= 0 && ranOn(job, node)));
    }, this.jobs);
  }
}

function ranOn({ blocks }, node) {
  return blocks.some((first, i) => i % 4 === 0 && first <= node && node < first + blocks[i + 1]);
}
