// Words, times and elements. Strings enter the document only as text nodes.

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const number = value => value.toLocaleString('en-US');
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** An element from 'tag.class.class' and its children. */
function element(kind, ...children) {
  const [tag, ...classes] = kind.split('.');
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...children);
  return made;
}

function link(text, action) {
  const button = element('button.link', text);
  button.addEventListener('click', action);
  return button;
}

function coloured(kind, name, ...children) {
  const made = element(kind, ...children);
  made.style.setProperty('--colour', `var(--${name})`);
  return made;
}

const row = (left, right) => element('div.row', element('span', ...left), element('span', ...right));
const muted = (...children) => element('span.muted', ...children);

/** A list that grows by a page when asked to. */
function paged(items, show, whenEmpty = '', from = 0) {
  const end = from + 50;
  const list = element('div', ...items.slice(from, end).map(show));
  if (items.length > end) {
    const more = link(`${number(items.length - end)} more`, () => more.replaceWith(paged(items, show, '', end)));
    list.append(more);
  }
  return items.length ? list : muted(whenEmpty);
}

function duration(seconds) {
  if (seconds < 59.5) return `${Number(seconds.toFixed(seconds < 1 ? 3 : 1))}s`;
  const whole = Math.round(seconds);
  const [large, largeUnit, small, smallUnit] =
    whole < 3600 ? [60, 'm', 1, 's'] : whole < 86400 ? [3600, 'h', 60, 'm'] : [86400, 'd', 3600, 'h'];
  const rest = String(Math.floor((whole % large) / small)).padStart(2, '0');
  return `${Math.floor(whole / large)}${largeUnit}${rest}${smallUnit}`;
}

/** Turns seconds from the report's beginning into what the wall clock read. */
class Clock {
  constructor(summary) {
    this.origin = summary.origin + summary.utcOffset;
    this.steps = summary.clockSteps;
    this.isBrief = summary.length < 600;
    this.isOneDay = this.date(0) === this.date(summary.length);
  }

  wall(time) { return this.origin + time + (this.steps.findLast(([from]) => from <= time)?.[1] ?? 0); }
  iso(time) { return new Date(Math.round(this.wall(time) * 1000)).toISOString().replace('T', ' '); }
  date(time) { return this.iso(time).slice(0, 10); }
  full(time) { return this.iso(time).slice(0, this.isBrief ? 23 : 19); }
  short(time) { return this.iso(time).slice(this.isOneDay && time >= 0 ? 11 : 5, 19); }
  precise(time) { return this.iso(time).slice(this.isOneDay && time >= 0 ? 11 : 5, 23); }
}
