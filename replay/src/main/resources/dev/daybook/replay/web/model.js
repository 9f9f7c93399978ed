// The history that the page holds, and what follows from it. What has not happened is at Infinity.

/** In the order of drawing, so that a failure shows where many jobs share a pixel. */
const RESULTS = ['completed', 'active', 'canceled', 'timeout', 'failed'];
const NONE = Object.freeze([]);

class Job {
  /** The fields are in the order in which JobData writes them. */
  constructor(fields, index) {
    const [id, alias, name, user, bank, queue, result, submitted, started, finished, ended, cores,
      chargedShare, blocks, suspensions, failure, exception, waitCause] = fields;
    this.index = index;
    this.id = id;
    this.alias = alias;
    this.name = name || id;
    this.user = user;
    this.bank = bank;
    this.queue = queue;
    this.result = result;
    this.submitted = submitted;
    this.started = started ?? Infinity;
    this.finished = finished ?? Infinity;
    this.ended = ended ?? Infinity;
    this.cores = cores;
    this.chargedShare = chargedShare;
    this.blocks = blocks.length ? blocks : NONE;
    this.suspensions = suspensions.length ? suspensions : NONE;
    this.failure = failure;
    this.exception = exception;
    this.waitCause = waitCause;
  }

  get leftQueue() { return Math.min(this.started, this.finished); }
  waitedBy(time) { return Math.max(0, Math.min(this.leftQueue, time) - this.submitted); }
  ranBy(time) { return Math.max(0, Math.min(this.finished, time) - this.started); }
  hasFailedBy(time) { return this.failure !== null && this.ended <= time; }

  /** Null before its submission. */
  stateAt(time) {
    if (time < this.submitted) return null;
    if (time >= this.ended) return this.result;
    if (time >= this.finished) return 'cleanup';
    if (time < this.started) return 'pending';
    return d3.bisectRight(this.suspensions, time) % 2 ? 'suspended' : 'running';
  }

  /** Visits the stretches in which it computed. */
  eachRun(visit) {
    if (this.started === Infinity) return;
    const { suspensions } = this;
    for (let i = 0; i <= suspensions.length; i += 2) {
      visit(i ? suspensions[i - 1] : this.started, i < suspensions.length ? suspensions[i] : this.finished);
    }
  }

  /** Visits each block of its place: its first row, its number of rows, and its cores on each, or 0 for all. */
  eachBlock(visit) {
    const { blocks } = this;
    for (let i = 0; i < blocks.length; i += 4) visit(blocks[i], blocks[i + 1], blocks[i + 3]);
  }

  ranOnAny(rows) {
    const { blocks } = this;
    for (let i = 0; i < blocks.length; i += 4) {
      const next = rows[d3.bisectLeft(rows, blocks[i])];
      if (next < blocks[i] + blocks[i + 1]) return true;
    }
    return false;
  }
}

/** The mean of a quantity in each of some equal columns of time. It takes no sorting. */
class Columns {
  constructor(from, to, count) {
    Object.assign(this, { from, to, count, perSecond: count / (to - from) });
    this.changes = new Float64Array(count + 2);
  }

  add(from, to, amount) {
    if (to <= this.from || from >= this.to) return;
    this.step(Math.max(from, this.from), amount);
    this.step(Math.min(to, this.to), -amount);
  }

  step(time, amount) {
    const place = (time - this.from) * this.perSecond;
    const column = Math.floor(place);
    this.changes[column] += amount * (column + 1 - place);
    this.changes[column + 1] += amount * (place - column);
  }

  means() { return d3.cumsum(this.changes.subarray(0, this.count)).map(mean => Math.max(0, mean)); }
}

class Model {
  jobs = [];
  jobsById = new Map();

  /** Takes in a piece, as PageData writes it. */
  add(piece) {
    if (piece.rows) {
      this.rows = piece.rows.map(([name, cores, width, rack], index) => ({ index, name, cores, width, rack }));
      this.nodes = this.rows.filter(({ name }) => name);
      this.cores = d3.sum(this.rows, node => node.cores);
    }
    for (const fields of piece.jobs) {
      const job = new Job(fields, this.jobsById.get(fields[0])?.index ?? this.jobs.length);
      this.jobs[job.index] = job;
      this.jobsById.set(job.id, job);
    }
    if (piece.head) {
      Object.assign(this, piece.head, { isRunning: piece.isRunning, isSampled: piece.isSampled });
      this.clock = new Clock(piece.head);
      this.outages = d3.sort(
        this.outages.map(outage => ({ ...outage, from: outage.from ?? -Infinity, to: outage.to ?? Infinity })),
        outage => outage.from);
    }
  }

  get isEmpty() { return this.jobs.length === 0 && this.rows.length === 0; }

  outagesAt(time) { return this.outages.filter(({ from, to }) => from <= time && time < to); }

  /** What ran, waited and was out of service. */
  at(time) {
    const then = { running: [], pending: [], busyCores: 0, outages: this.outagesAt(time) };
    for (const job of this.jobs) {
      if (job.submitted > time || job.finished <= time) continue;
      (job.started <= time ? then.running : then.pending).push(job);
      if (job.stateAt(time) === 'running') then.busyCores += job.cores;
    }
    return then;
  }

  /** The core-seconds that a job is charged for, from the beginning up to an instant. */
  charge(job, time) {
    let seconds = 0;
    job.eachRun((from, to) => { seconds += Math.max(0, Math.min(to, time) - Math.max(from, 0)); });
    return seconds * job.cores * job.chargedShare;
  }

  use(from, to, count) {
    const [busy, pending, lost] = [0, 1, 2].map(() => new Columns(from, to, count));
    for (const job of this.jobs) {
      pending.add(job.submitted, job.leftQueue, 1);
      job.eachRun((start, end) => busy.add(start, end, job.cores));
    }
    for (const outage of this.outages) {
      lost.add(outage.from, outage.to, d3.sum(outage.rows ?? NONE, at => this.rows[at].cores));
    }
    return { busy: busy.means(), pending: pending.means(), lost: lost.means() };
  }
}
