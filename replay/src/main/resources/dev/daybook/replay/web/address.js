// What is shown is all in the address, so that it can be shared and Back works.

const VIEWS = { overview: 'Overview', timeline: 'Timeline', jobs: 'Jobs', usage: 'Usage' };

/** These are instants. The address has them as seconds since 1970, which mean the same in any period. */
const TIME_KEYS = ['at', 'from', 'to'];
const ROW_KEYS = ['top', 'bottom'];
const TEXT_KEYS = ['view', 'job', 'node', 'q', 'cause', 'sort'];

function readAddress(origin) {
  const query = new URLSearchParams(location.hash.slice(1));
  const numeric = (key, zero) => {
    const value = Number.parseFloat(query.get(key));
    return [key, Number.isFinite(value) ? Math.round((value - zero) * 1e6) / 1e6 : null];
  };
  const shown = Object.fromEntries([
    ...TEXT_KEYS.map(key => [key, query.get(key)]),
    ...TIME_KEYS.map(key => numeric(key, origin)),
    ...ROW_KEYS.map(key => numeric(key, 0))]);
  return { ...shown, view: Object.hasOwn(VIEWS, shown.view) ? shown.view : 'overview' };
}

function addressOf(shown, origin) {
  const write = ([key, value]) =>
    [key, TIME_KEYS.includes(key) ? Number((origin + value).toFixed(6)) : ROW_KEYS.includes(key) ? Number(value.toFixed(2)) : value];
  return `#${new URLSearchParams(Object.entries(shown).filter(([, value]) => value !== null && value !== '').map(write))}`;
}
