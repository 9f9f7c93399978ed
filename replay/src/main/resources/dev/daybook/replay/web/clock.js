// Between the page's times, which are seconds from the history's beginning, and what a wall clock read.

const UNIT_SECONDS = { s: 1, m: 60, h: 3600, d: 86400, w: 604800 };
const TYPED_DATE = /^(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?))?[\st]*(?:(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?\s*(z|utc|(?:utc)?[+-]\d\d:?\d\d)?$/;

class Clock {
  /** A stretch lasts from one change of the zone's offset, or step of the clock, to the next. */
  constructor({ origin, length, clock }) {
    Object.assign(this, { origin, length });
    this.stretches = clock.map(([from, step, zone], at) =>
      ({ from: at ? from : -Infinity, to: clock[at + 1]?.[0] ?? Infinity, zone, shift: origin + step + zone }));
    this.isOneDay = this.iso(0).slice(0, 10) === this.iso(length).slice(0, 10);
    this.changesZone = this.stretch(0).zone !== this.stretch(length).zone
      || this.stretches.some(({ from, zone }) => from > 0 && zone !== this.stretch(0).zone);
  }

  stretch(time) { return this.stretches.findLast(({ from }) => from <= time); }

  iso(time) {
    return new Date(Math.round((time + this.stretch(time).shift) * 1000)).toISOString().replace('T', ' ');
  }

  zone(time) {
    const { zone } = this.stretch(time);
    return zone ? `UTC${zone < 0 ? '-' : '+'}${new Date(Math.abs(zone) * 1000).toISOString().slice(11, 16)}` : 'UTC';
  }

  full(time) { return `${this.iso(time).slice(0, 19)} ${this.zone(time)}`; }

  short(time, end = 19) {
    const text = this.iso(time).slice(this.isOneDay && time >= 0 ? 11 : this.length > 300 * 86400 ? 0 : 5, end);
    return this.changesZone ? `${text} ${this.zone(time)}` : text;
  }

  precise(time) { return this.short(time, 23); }

  /** Round times of the wall clock for an axis, and a way to label them. */
  ticks(from, to, count) {
    const dates = (start, end, shift) => [start, end].map(time => new Date((time + shift) * 1000));
    const interval = d3.utcTickInterval(...dates(from, to, this.origin), count) ?? d3.utcMillisecond;
    const times = this.stretches.filter(each => each.from < to && each.to > from).flatMap(each =>
      interval.range(...dates(Math.max(from, each.from), Math.min(to, each.to), each.shift))
        .map(date => date / 1000 - each.shift));
    const step = times.length > 1 ? times[1] - times[0] : (to - from) / count;
    const [start, end] = step < 0.99 ? [14, 23] : step < 59 ? [11, 19]
      : step < 80000 ? [this.isOneDay ? 11 : 5, 16] : [0, 10];
    return { times, label: time => this.iso(time).slice(start, end) };
  }

  /** Reads a date, a time of day, epoch seconds or -2h. It throws if that is none, or is two instants. */
  parse(typed) {
    const text = typed.trim().toLowerCase();
    const ago = /^-\s*(\d+(?:\.\d+)?)\s*([smhdw])$/.exec(text);
    if (ago) return this.length - ago[1] * UNIT_SECONDS[ago[2]];
    if (/^\d{9,}(\.\d+)?$/.test(text)) return this.only(this.timesOf(Number(text), 0));
    const [, year, month, day, hour, minute, second = 0, zone] = TYPED_DATE.exec(text) ?? [];
    const midnight = year ? Date.UTC(year, month - 1, day) / 1000 : Date.parse(this.iso(this.length).slice(0, 10)) / 1000;
    const isReal = !year || new Date(midnight * 1000).getUTCMonth() === month - 1;
    if (!(year || hour) || !isReal || hour > 23 || minute > 59 || second >= 60) {
      throw new Error('Type a time such as 2026-11-18 03:12, 03:12 or -2h.');
    }
    const [, sign, hours, minutes] = /([+-])(\d\d):?(\d\d)/.exec(zone) ?? [];
    const offset = zone && (sign ? Number(`${sign}1`) * (hours * 3600 + minutes * 60) : 0);
    const wall = midnight + (hour ?? 0) * 3600 + (minute ?? 0) * 60 + Number(second);
    const times = this.timesOf(wall, offset);
    // A bare time of day is the last that came.
    return this.only(year || times.some(time => time <= this.length) ? times : this.timesOf(wall - 86400, offset));
  }

  timesOf(wall, offset) {
    return this.stretches.flatMap(({ from, to, zone, shift }) => {
      const time = wall - shift + zone - (offset ?? zone);
      return from <= time && time < to ? [time] : [];
    });
  }

  only(times) {
    if (times.length === 0) throw new Error('The clock skipped that time.');
    const zones = new Set(times.map(time => this.zone(time)));
    if (zones.size > 1) throw new Error(`That time came twice. Add ${[...zones].join(' or ')}.`);
    return times.at(-1);
  }
}
