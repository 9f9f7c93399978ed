// Words and elements. Strings enter the document only as text nodes.

const byId = id => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const number = value => value.toLocaleString('en-US');
const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
const percent = (part, whole) => `${Math.round((100 * part) / whole)}%`;
const colour = name => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const shorten = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** An element from 'tag.class.class' and its children. */
function element(kind, ...children) {
  const [tag, ...classes] = kind.split('.');
  const made = document.createElement(tag);
  if (classes.length) made.classList.add(...classes);
  made.append(...children);
  return made;
}

function coloured(kind, name, ...children) {
  const made = element(kind, ...children);
  made.style.setProperty('--colour', `var(--${name})`);
  return made;
}

const row = (left, right) => element('div.row', element('span', ...left), element('span', ...right));
const muted = (...children) => element('span.muted', ...children);

/** Replaces an element's children, unless they are the same. A live page keeps its reader's focus so. */
function fill(id, ...children) {
  const [target, fresh] = [byId(id), element('div', ...children)];
  const isSame = target.childNodes.length === fresh.childNodes.length
    && [...fresh.childNodes].every((child, at) => child.isEqualNode(target.childNodes[at]));
  if (isSame) return;
  const controls = () => [...target.querySelectorAll('a, button')];
  const focused = controls().indexOf(document.activeElement);
  target.replaceChildren(...fresh.childNodes);
  controls()[focused]?.focus({ preventScroll: true });
}

/** Columns are [heading, cell of an item, whether it is a number]. */
function table(columns, items) {
  const cell = (tag, isNumber, content) => element(isNumber ? `${tag}.number` : tag, content);
  const scroller = element('div.scroller', element('table',
    element('thead', element('tr', ...columns.map(([heading, , isNumber]) => cell('th', isNumber, heading)))),
    element('tbody', ...items.map(item =>
      element('tr', ...columns.map(([, show, isNumber]) => cell('td', isNumber, show(item))))))));
  scroller.tabIndex = 0;
  return scroller;
}

function facts(terms) {
  return element('dl', ...Object.entries(terms).filter(([, value]) => value)
    .flatMap(([term, value]) => [element('dt', term), element('dd', ...[value].flat())]));
}

/** Such as "a, b, c and 4 others". */
function some(words, most = 3) {
  const rest = words.length - most;
  return new Intl.ListFormat('en-GB').format(rest > 1 ? [...words.slice(0, most), `${number(rest)} others`] : words);
}

function duration(seconds) {
  if (seconds < 59.5) return `${Number(seconds.toFixed(seconds < 1 ? 3 : 1))}s`;
  const whole = Math.round(seconds);
  const [large, largeUnit, small, smallUnit] =
    whole < 3600 ? [60, 'm', 1, 's'] : whole < 86400 ? [3600, 'h', 60, 'm'] : [86400, 'd', 3600, 'h'];
  const rest = String(Math.floor((whole % large) / small)).padStart(2, '0');
  return `${Math.floor(whole / large)}${largeUnit}${rest}${smallUnit}`;
}

function bytes(count) {
  const power = clamp(Math.floor(Math.log2(count) / 10), 0, 5);
  return `${Number((count / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

/** The first few in some order, without sorting them all. It reorders its array. */
function first(items, count, compare) {
  if (items.length > count) d3.quickselect(items, count, 0, items.length - 1, compare);
  return items.slice(0, count).sort(compare);
}
