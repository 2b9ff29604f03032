// The connection to Sayso. web/visit.py describes what goes over it.

const RETRY_MS = 1000;

export class Link {
  #socket;
  #listeners = new Map();
  #asked = new Map();
  #count = 0;

  // A topic is one of the server's, or "online", "offline" or "error".
  on(topic, listener) {
    this.#listeners.set(topic, [...(this.#listeners.get(topic) ?? []), listener]);
  }

  open() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/socket${location.search}`));
    const next = () => socket.send('{"do": "next"}');
    socket.onopen = () => {
      this.#tell("online");
      next();
    };
    socket.onmessage = ({ data }) => {
      const { news, answer, result, error } = JSON.parse(data);
      if (news) {
        next();
        for (const [topic, value] of Object.entries(news)) this.#tell(topic, value);
      } else {
        if (error) this.#tell("error", error);
        this.#asked.get(answer)?.({ ok: !error, result });
        this.#asked.delete(answer);
      }
    };
    socket.onclose = () => {
      for (const resolve of this.#asked.values()) resolve({ ok: false });
      this.#asked.clear();
      this.#tell("offline");
      setTimeout(() => this.open(), RETRY_MS);
    };
  }

  // Resolves to {ok, result}. What went wrong is told to those who listen for "error".
  async ask(verb, details = {}) {
    if (this.#socket.readyState !== WebSocket.OPEN) return { ok: false };
    this.#socket.send(JSON.stringify({ do: verb, ask: ++this.#count, ...details }));
    return new Promise((resolve) => this.#asked.set(this.#count, resolve));
  }

  #tell(topic, value) {
    for (const listener of this.#listeners.get(topic) ?? []) listener(value);
  }
}
