// Loads the data, and ties the timeline to the panels.

class Report {
  constructor(model) {
    this.model = model;
    const longestWaits = model.jobs.filter(job => job.waited > 0).sort((a, b) => b.waited - a.waited);
    showHeading(model);
    showLegend(model);
    showMarks(this);
    showFailures(this);
    showWaits(this, longestWaits);

    this.timeline = new Timeline(model, byId('timeline'));
    followPointer(this);
    followKeysAndButtons(this);
    addEventListener('resize', () => this.timeline.layOut());
    byId('search').addEventListener('input', event => this.search(event.target.value.trim()));

    // It opens where a reader is likely to begin: at the first loss of a node, and the longest wait.
    const loss = model.marks.find(({ kind }) => kind === 'down' || kind === 'shrink');
    this.moveCursor(loss?.time ?? model.length);
    if (longestWaits.length) this.select(longestWaits[0]);
  }

  moveCursor(time) {
    this.timeline.cursor = time;
    this.timeline.drawOverlay();
    if (this.model.rows.length || this.model.jobs.length) showCursor(this.model, time);
  }

  goTo(time) {
    this.timeline.view.time.reveal(time);
    this.timeline.redraw();
    this.moveCursor(time);
  }

  async select(job) {
    this.timeline.selected = job;
    this.timeline.drawOverlay();
    const details = await this.model.details(job);
    if (this.timeline.selected === job) showJob(this, job, details);
  }

  /** Selects a job, and zooms in on it if it would be too small to see. */
  reveal(job) {
    const { time, rows } = this.timeline.view;
    const life = Math.min(job.ended, this.model.length) - job.submitted;
    if (life < time.size / 50) time.show(job.submitted - 4 * life, 9 * life || time.size);
    if (job.blocks.length) {
      if (rows.size > 200) rows.show(job.blocks[0] - 50, 200);
      rows.reveal(job.blocks[0] + 0.5);
    }
    this.goTo(clamp(job.leftQueue, 0, this.model.length));
    this.select(job);
  }

  search(query) {
    const found = query ? this.model.search(query) : null;
    this.timeline.found = found;
    this.timeline.redraw();
    showMatches(this, found);
    if (found?.length === 1) this.reveal(found[0]);
  }
}

const loaded = unpack('summary').then(summary => new Report(new Model(summary)));
loaded.catch(error => { byId('period').textContent = `This report cannot be shown: ${error.message}`; });
