// Sends a rater's work in order, and keeps each item on this device until the site has said that it is stored.
const RETRY_MILLISECONDS = 2000;
const TIMEOUT_MILLISECONDS = 20000;

export class SendError extends Error {
  constructor(kind, message = "") {
    super(message);
    this.kind = kind; // "offline" and "signed-out" may pass; "refused" will not
  }
}

export const pause = (milliseconds = RETRY_MILLISECONDS) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// crypto.randomUUID is missing on plain http, which a lab's own network may use.
export const newToken = () =>
  [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");

export function poster(csrfCookie) {
  return async (path, fields) => {
    // Read each time, since signing in again in another tab changes it.
    const csrf = document.cookie
      .split("; ")
      .find((cookie) => cookie.startsWith(`${csrfCookie}=`))
      ?.split("=")[1];
    const headers = { Accept: "application/json", "X-CSRFToken": csrf ?? "" };
    const options = { method: "POST", headers, body: new URLSearchParams(fields) };
    const response = await fetch(path, { ...options, signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS) }).catch(
      () => null,
    );
    // A Wi-Fi sign-in page answers 200 too, so only our own JSON counts as saved.
    const reply = await response?.json().catch(() => null);
    if (response?.ok && reply) return reply;
    if ([401, 403].includes(response?.status)) throw new SendError("signed-out");
    if ([400, 404].includes(response?.status)) throw new SendError("refused", reply?.error);
    throw new SendError("offline");
  };
}

export class Outbox {
  #items = [];
  #sending = null;

  // `onChange(item, failure, reply)` is called after each try. Paths are relative to the page, so the pages of two tasks
  // need different names.
  constructor(name, post, onChange) {
    Object.assign(this, { prefix: `outbox:${name}:`, post, onChange });
    // One key an item, so that two tabs never overwrite each other's.
    this.#stored((storage) => {
      const keys = Object.keys(storage).filter((key) => key.startsWith(this.prefix));
      this.#items = keys.sort().map((key) => JSON.parse(storage.getItem(key)));
    });
  }

  get size() {
    return this.#items.length;
  }

  // The fields of each item that is still to be sent.
  get waiting() {
    return this.#items.map((item) => item.fields);
  }

  get assignments() {
    return this.#items.map((item) => item.assignment);
  }

  add(path, fields, assignment) {
    this.clock = Math.max(Date.now(), (this.clock ?? 0) + 1);
    const item = { key: `${this.prefix}${this.clock}:${newToken()}`, path, fields, assignment };
    this.#items.push(item);
    this.#stored((storage) => storage.setItem(item.key, JSON.stringify(item)));
    this.flush();
  }

  // Resolves once everything is sent.
  flush() {
    if (this.size) this.#sending ??= this.#send();
    return this.#sending;
  }

  async #send() {
    while (this.size) {
      const [item] = this.#items;
      const { reply, failure } = await this.post(item.path, item.fields).then(
        (reply) => ({ reply }),
        (failure) => ({ failure }),
      );
      const isOver = !failure || failure.kind === "refused";
      if (isOver) {
        this.#items.shift();
        this.#stored((storage) => storage.removeItem(item.key));
      }
      this.onChange(item, failure, reply);
      if (!isOver) await pause();
    }
    this.#sending = null;
  }

  #stored(use) {
    try {
      use(localStorage);
    } catch {
      // Storage is off or full. The answers are still sent from memory, and leaving the page still warns.
    }
  }
}
