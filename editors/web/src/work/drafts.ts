// The user's work in the browser's storage. Each draft has a key of its own, so opening an
// example or a link replaces none, and neither does another tab.

import { parse, serialise, type Work } from "./format";

const prefix = "problens.draft.";

export class Draft {
  /** What this tab last read or wrote. */
  private stored: string | null = null;

  /** A key ends in the time when its draft was begun. */
  constructor(public key = newKey()) {}

  get begun(): Date {
    return new Date(parseInt(this.key.slice(prefix.length)));
  }

  read(): Work {
    this.stored = localStorage.getItem(this.key);
    if (this.stored === null) throw new Error("it has been deleted");
    return parse(this.stored);
  }

  /** Throws if the browser has no room. If another tab has changed the draft, both are kept. */
  write(work: Work): void {
    const text = serialise(work);
    const key = localStorage.getItem(this.key) === this.stored ? this.key : newKey();
    localStorage.setItem(key, text);
    [this.key, this.stored] = [key, text];
  }

  /** What another tab has written since is not this tab's to delete. */
  delete(): void {
    if (localStorage.getItem(this.key) === this.stored) localStorage.removeItem(this.key);
  }
}

/** The newest first. A browser that allows no storage has none. */
export function drafts(): Draft[] {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return keys.map((key) => new Draft(key)).sort((a, b) => +b.begun - +a.begun);
  } catch {
    return [];
  }
}

function newKey(): string {
  return `${prefix}${Date.now()}.${Math.random().toString(36).slice(2)}`;
}
