// One worker, as the page sees it.
//
// WebAssembly cannot be interrupted, so outdated work is cancelled by ending its worker. What that
// had remembered is lost with it, so work that is nearly done gets a moment to finish.

import type { Kind, Message, Progress, Query, Reply, Request } from "./protocol";

/** A browser takes a while to stop a busy worker, so after that the next waits for a pause. */
const restInMilliseconds = 400;

/** The fate of a question about text that has changed since. */
export class Outdated extends Error {}

/** What every question is about. */
export interface Context {
  texts: Map<string, string>;
  timeout: number;
}

interface Job {
  file: string;
  query: Query;
  resolve: (result: never) => void;
  reject: (error: Error) => void;
  progress: ((progress: Progress) => void) | undefined;
}

export class Analyst {
  private worker: Worker | undefined;
  /** The files as the worker has them. */
  private known = new Map<string, string>();
  private waiting: Job[] = [];
  private running: Job | undefined;
  private deadline: number | undefined;
  private rest: number | undefined;

  /** With no `graceInMilliseconds`, the worker is left to finish whatever it has begun. */
  constructor(
    private readonly module: Promise<WebAssembly.Module>,
    private readonly context: () => Context,
    private readonly graceInMilliseconds?: number,
  ) {}

  ask<K extends Kind>(
    file: string,
    query: Query<K>,
    progress?: (progress: Progress) => void,
  ): Promise<Reply<K>> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ file, query, resolve, reject, progress });
      this.advance();
    });
  }

  /** Rejects every open question with `Outdated`. */
  cancel(): void {
    for (const job of this.waiting.splice(0)) job.reject(new Outdated());
    if (this.rest !== undefined) this.startRest();
    if (!this.running) return;
    this.running.reject(new Outdated());
    this.running.progress = undefined;
    if (this.graceInMilliseconds === undefined) return;
    this.deadline ??= setTimeout(() => {
      this.startRest();
      this.dismiss();
      this.finish();
    }, this.graceInMilliseconds);
  }

  private advance(): void {
    if (this.running || this.rest !== undefined) return;
    this.running = this.waiting.shift();
    if (!this.running) return;
    const [before, { texts: now, timeout }] = [this.known, this.context()];
    const changes = [...new Set([...before.keys(), ...now.keys()])]
      .filter((name) => before.get(name) !== now.get(name))
      .map((name): Request["changes"][number] => [name, now.get(name) ?? null]);
    this.known = now;
    this.worker ??= this.spawn();
    const { file, query } = this.running;
    this.worker.postMessage({ changes, timeout, file, query } satisfies Request);
  }

  private spawn(): Worker {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<string>) =>
      this.receive(JSON.parse(data) as Message);
    worker.onerror = () => this.receive({ crash: "its worker could not be loaded" });
    this.module.then(
      (module) => worker.postMessage(module),
      (error: unknown) => this.receive({ crash: String(error) }),
    );
    return worker;
  }

  private receive(message: Message): void {
    if ("progress" in message) return this.running?.progress?.(message.progress);
    if ("result" in message) this.running?.resolve(message.result as never);
    else if ("error" in message) this.running?.reject(new Error(message.error));
    else {
      const reason = "problens had to stop, but your text is safe.";
      this.running?.reject(new Error(`${reason} (${message.crash})`));
      this.dismiss();
    }
    this.finish();
  }

  private finish(): void {
    clearTimeout(this.deadline);
    this.deadline = this.running = undefined;
    this.advance();
  }

  private dismiss(): void {
    if (!this.worker) return;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
    this.worker = undefined;
    this.known = new Map();
  }

  private startRest(): void {
    clearTimeout(this.rest);
    this.rest = setTimeout(() => {
      this.rest = undefined;
      this.advance();
    }, restInMilliseconds);
  }
}
