// Finds jobs by what an operator types.

/** Whether a host is one of a hostlist such as node[01-04,09],gpu1. Nothing is expanded. */
function hostlistTest(hostlist) {
  const parts = [...hostlist.matchAll(/([^,[]*)\[([\d,-]*)\]([^,]*)|[^,]+/g)];
  return host => parts.some(([whole, prefix, ranges, suffix]) => {
    if (ranges === undefined) return host === whole;
    const digits = host.slice(prefix.length, host.length - suffix.length);
    return host.startsWith(prefix) && host.endsWith(suffix) && /^\d+$/.test(digits)
      && ranges.split(',').some(range => {
        const [low, high = low] = range.split('-');
        return Number(low) <= digits && digits <= Number(high) && String(Number(digits)).padStart(low.length, '0') === digits;
      });
  });
}

function wordTest(model, typed, time) {
  const word = typed.toLowerCase();
  const isListed = hostlistTest(word);
  const rows = model.nodes.filter(({ name }) => isListed(name.toLowerCase())).map(({ index }) => index);
  const equals = text => text.length === word.length && text.toLowerCase() === word;
  return job => job.name.toLowerCase().includes(word) || equals(job.user) || equals(job.bank) || equals(job.queue)
    || job.stateAt(time) === word || (job.finished <= time && equals(job.exception))
    || (typed.length > 2 && (job.id.startsWith(typed) || job.alias.startsWith(typed)))
    || (rows.length > 0 && job.started <= time && job.ranOnAny(rows));
}

/** The jobs that had been submitted by an instant. An exact id finds only its job; otherwise every word must match. */
function search(model, query, cause, time) {
  const text = query.trim().replace(/^ƒ/, 'f');
  const known = model.jobs.filter(job => job.submitted <= time && (!cause || (job.failure === cause && job.ended <= time)));
  if (!text) return known;
  const exact = known.filter(job => job.id === text || job.alias === text);
  return exact.length ? exact : text.split(/\s+/).reduce((jobs, word) => jobs.filter(wordTest(model, word, time)), known);
}
