// Where the history comes from: the file that the page is in, or the server that sent it.

async function unpack(id) {
  const packed = Uint8Array.from(atob(byId(id).textContent), letter => letter.charCodeAt(0));
  return new Response(new Response(packed).body.pipeThrough(new DecompressionStream('gzip'))).json();
}

class FileFeed {
  async read() {
    const model = new Model();
    for (let count = 0; !model.clock; count++) {
      const piece = await unpack(`history-${count}`);
      this.jobsPerBlock = piece.jobsPerBlock;
      model.add(piece);
    }
    return model;
  }

  async details({ index }) {
    return (await unpack(`details-${Math.floor(index / this.jobsPerBlock)}`))[index % this.jobsPerBlock];
  }
}

class ServerFeed {
  edition = '';
  version = 0;

  async ask(route, query) {
    const response = await fetch(`api/${route}?${new URLSearchParams(query)}`)
      .catch(() => { throw new Error('the server does not answer'); });
    if (!response.ok) throw new Error((await response.text()).trim());
    return response.json();
  }

  /** Asks only for what has changed since the last call. */
  async read() {
    let piece;
    do {
      piece = await this.ask('history', { edition: this.edition, after: this.version });
      if (piece.edition !== this.edition) this.model = new Model();
      ({ edition: this.edition, version: this.version } = piece);
      this.model.add(piece);
    } while (!piece.head);
    return this.model;
  }

  details({ id }) { return this.ask('job', { id }); }
}
