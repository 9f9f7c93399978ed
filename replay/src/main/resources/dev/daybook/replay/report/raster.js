// Paints the jobs in view into pixels, which is far quicker than a canvas call for each job, and
// remembers whose each pixel is.

/** A colour as ImageData holds it, mixed with a grey. */
function pixel(hex, grey = 0, share = 0) {
  const channels = [1, 3, 5].map(at => parseInt(hex.slice(at, at + 2), 16) * (1 - share) + grey * share);
  return new Uint32Array(Uint8Array.of(...channels, 255).buffer)[0];
}

class Raster {
  constructor(model, width, height) {
    Object.assign(this, { model, width, height });
    this.canvas = Object.assign(element('canvas'), { width, height });
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.owners = new Int32Array(width * height);
    this.inks = Object.fromEntries(RESULTS.map(result => [result, {
      solid: pixel(colour(result)), edge: pixel(colour(result), 255, 0.7), faint: pixel(colour(result), 255, 0.85),
    }]));
  }

  jobAt(x, y) { return this.model.jobs[this.owners[Math.floor(y) * this.width + Math.floor(x)]]; }

  /** Paints all jobs, faintly unless among those found. Returns the boxes with room for a name. */
  paint(view, found) {
    this.pixels.fill(0);
    this.owners.fill(-1);
    const roomy = [];
    const paintJob = (job, isFaint) => this.boxes(job, view, (left, top, right, bottom) => {
      this.fill(job, isFaint, left, top, right, bottom);
      if (!isFaint && right - left > 36 && bottom - top > 12) roomy.push({ job, left, top, right, bottom });
    });
    for (const job of this.model.drawOrder) paintJob(job, found !== null);
    for (const job of found ?? []) paintJob(job, false);
    this.canvas.getContext('2d').putImageData(this.image, 0, 0);
    return roomy;
  }

  /** Visits a job's boxes that are in view. Each is at least one pixel. */
  boxes({ runs, blocks }, view, visit) {
    const perSecond = this.width / view.time.size;
    const perRow = this.height / view.rows.size;
    for (const run of runs) {
      if (run[1] < view.time.from || run[0] > view.time.to) continue;
      const left = clamp(Math.round((run[0] - view.time.from) * perSecond), 0, this.width - 1);
      const right = clamp(Math.round((run[1] - view.time.from) * perSecond), left + 1, this.width);
      const band = (from, to) => {
        if (to <= view.rows.from || from >= view.rows.to) return;
        const top = clamp(Math.round((from - view.rows.from) * perRow), 0, this.height - 1);
        visit(left, top, right, clamp(Math.round((to - view.rows.from) * perRow), top + 1, this.height));
      };
      for (let i = 0; i < blocks.length; i += 4) {
        const first = blocks[i], end = first + blocks[i + 1], core = blocks[i + 2], cores = blocks[i + 3];
        if (cores === 0 || perRow < 2) {
          band(first, end);
          continue;
        }
        for (let at = Math.max(first, Math.floor(view.rows.from)); at < Math.min(end, view.rows.to); at++) {
          const { width } = this.model.rows[at];
          band(at + core / width, at + (core + cores) / width);
        }
      }
    }
  }

  fill(job, isFaint, left, top, right, bottom) {
    const { solid, edge, faint } = this.inks[job.result];
    const edgeX = right - left > 3 ? right - 1 : -1;
    const edgeY = bottom - top > 3 ? bottom - 1 : -1;
    for (let y = top; y < bottom; y++) {
      for (let x = left, at = y * this.width + left; x < right; x++, at++) {
        this.pixels[at] = isFaint ? faint : x === edgeX || y === edgeY ? edge : solid;
        this.owners[at] = job.index;
      }
    }
  }
}
