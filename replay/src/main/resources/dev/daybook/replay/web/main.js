// Holds what is shown, and draws it whenever that or the history changes.

const POLL_MILLISECONDS = 2000;
const MOST_ROWS_PRINTED = 2000;

class App {
  /** A count that changes when the history may have. */
  updates = 0;
  /** How many items the lists that have been lengthened show. */
  lengths = new Map();
  story = {};
  trouble = null;

  constructor(feed, model) {
    Object.assign(this, { feed, model, shown: readAddress(model.origin) });
    this.charts = { use: new Timeline(this, 'use', false), timeline: new Timeline(this, 'timeline', true) };
    followControls(this);
    this.draw();
    if (model.isRunning !== undefined) this.keepUp();
  }

  get time() { return clamp(this.shown.at ?? Infinity, 0, this.model.length); }
  get job() { return this.model.jobsById.get(this.shown.job); }

  link(changes, ...children) {
    return Object.assign(element('a', ...children), { href: addressOf({ ...this.shown, ...changes }, this.model.origin) });
  }

  /** Shows a change without recording it, as in the middle of a drag. */
  glance(changes) {
    Object.assign(this.shown, changes);
    byId('time-error').textContent = '';
    this.redraw();
  }

  go(changes, replacesLastStep = false) {
    this.glance(changes);
    const address = addressOf(this.shown, this.model.origin);
    if (address !== location.hash) history[replacesLastStep ? 'replaceState' : 'pushState'](null, '', address);
  }

  followAddress() { this.glance(readAddress(this.model.origin)); }

  /** The first items of a list, in some order if one is given, with a button for more. */
  paged(name, items, length, show, compare) {
    const count = Math.max(this.isPrinting ? MOST_ROWS_PRINTED : 0, this.lengths.get(name) ?? length);
    const list = element('div', show(compare ? first(items, count, compare) : items.slice(0, count)));
    if (items.length > count) {
      const more = list.appendChild(element('button.link', `${number(items.length - count)} more`));
      Object.assign(more.dataset, { list: name, length: count + Math.max(length, 50) });
    }
    return list;
  }

  rows(name, items, length, show, whenEmpty) {
    return items.length ? this.paged(name, items, length, page => element('div', ...page.map(show))) : muted(whenEmpty);
  }

  showMore({ list, length }) {
    this.lengths.set(list, Number(length));
    this.redraw();
  }

  /** What is known so far of a job's details. They are asked for again when it changes, and while it waits. */
  detailsOf(job) {
    const { story } = this;
    const isStale = story.job !== job || (Date.now() > story.staleAt && (story.problem || job.leftQueue === Infinity));
    if (isStale) {
      const asked = { job, staleAt: Infinity, details: story.job?.id === job.id ? story.details : undefined };
      const began = Date.now();
      this.story = asked;
      this.feed.details(job)
        .then(details => { asked.details = details ?? undefined; }, error => { asked.problem = `Its story cannot be read: ${error.message}.`; })
        .then(() => {
          asked.staleAt = Date.now() + Math.max(POLL_MILLISECONDS, 10 * (Date.now() - began));
          this.redraw();
        });
    }
    return this.story;
  }

  /** A large history is asked about less often, so that drawing it leaves the page time to answer. */
  async keepUp() {
    for (;;) {
      await new Promise(resolve => { setTimeout(resolve, Math.max(POLL_MILLISECONDS, 10 * this.drawingMilliseconds)); });
      if (document.hidden) continue;
      try {
        const { origin } = this.model;
        this.model = await this.feed.read();
        this.trouble = null;
        this.updates++;
        if (this.model.origin !== origin) this.followAddress();
      } catch (error) {
        this.trouble = error.message;
      }
      this.redraw();
    }
  }

  setPrinting(isPrinting) {
    this.isPrinting = isPrinting;
    this.draw();
  }

  /** Draws once in the next frame, however often it is asked. */
  redraw() {
    this.frame ||= requestAnimationFrame(() => {
      this.frame = 0;
      this.draw();
    });
  }

  draw() {
    const began = performance.now();
    const opened = this.shown.job ?? this.shown.node;
    showHeading(this);
    showNotices(this);
    showControls(this);
    showDetails(this);
    const views = { overview: showOverview, timeline: showTimeline, jobs: showJobs, usage: showUsage };
    for (const [view, show] of Object.entries(views)) {
      byId(`${view}-view`).hidden = view !== this.shown.view && !this.isPrinting;
      if (!byId(`${view}-view`).hidden) show(this);
    }
    if (opened && opened !== this.opened) {
      byId('details').scrollTop = 0;
      byId('details').focus({ preventScroll: true });
    }
    this.opened = opened;
    this.drawingMilliseconds = performance.now() - began;
  }
}

const feed = byId('history-0') ? new FileFeed() : new ServerFeed();
const loaded = feed.read().then(model => new App(feed, model));
loaded.catch(error => { byId('period').textContent = `This page cannot be shown: ${error.message}.`; });
