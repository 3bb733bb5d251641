// Which work is open: a stop of the tour, a shared link or a draft. The first edit of an example
// or a link makes a new draft, and the tab's history remembers what to open after a reload.

import type { Files } from "../editor/files";
import { reasonOf } from "../session";
import { Draft, drafts } from "../work/drafts";
import type { Work } from "../work/format";
import { fromFragment, isShared, toFragment } from "../work/link";
import { tour } from "../work/tour";
import { attempt, element, notify, part, prose } from "./dom";
import type { Task } from "./results";

const betweenSavesInMilliseconds = 500;

interface TabState {
  draft?: string | undefined;
  stop?: number | undefined;
}

export class Shelf {
  private readonly picker = part("work", HTMLSelectElement);
  private draft: Draft | undefined;
  /** The stop that the work began as. */
  private stop: number | undefined;
  private isSaved = true;
  /** Whether the last save failed, which is told only once. */
  private isOutOfRoom = false;
  private timer: number | undefined;

  constructor(
    private readonly files: Files,
    private readonly setTask: (task: Task) => void,
  ) {
    files.onChange((change) => {
      if (change !== "edit") return;
      this.isSaved = false;
      if (this.timer !== undefined) return;
      // The first edit may make a draft, which the history must know of before a reload begins.
      this.save();
      this.timer = setTimeout(() => this.save(), betweenSavesInMilliseconds);
    });
    this.picker.onfocus = () => this.draw();
    this.picker.onchange = () => attempt(() => this.pick(this.picker.value));
    part("previous", HTMLElement).onclick = () => this.openStop((this.stop ?? 0) - 1);
    part("next", HTMLElement).onclick = () => this.openStop((this.stop ?? 0) + 1);
    addEventListener("hashchange", () =>
      attempt(() => (history.state === null ? this.openLink() : this.start())),
    );
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("beforeunload", (event) => {
      if (!this.save()) event.preventDefault();
    });
  }

  /** Whether the work is an example or a link, just as it came. */
  get isUntouched(): boolean {
    return !this.draft && this.isSaved;
  }

  get hasDraft(): boolean {
    return this.draft !== undefined;
  }

  async start(): Promise<void> {
    if (await this.openLink()) return;
    const { draft, stop } = (history.state ?? { draft: drafts()[0]?.key }) as TabState;
    if (draft === undefined || !this.openDraft(draft, stop)) this.openStop(stop ?? 0);
  }

  /** Begins a new draft. */
  openNew(work: Work): void {
    if (!this.open(work, {})) return;
    this.isSaved = false;
    this.save();
  }

  deleteDraft(): void {
    if (!confirm(`Delete ${this.files.names.join(", ")} from this browser?`)) return;
    this.draft?.delete();
    this.isSaved = true;
    this.openStop(0);
  }

  async link(): Promise<string> {
    return new URL(await toFragment(this.files.work), location.href).href;
  }

  private pick(value: string): void {
    if (/^\d+$/.test(value)) this.openStop(Number(value));
    else this.openDraft(value);
    this.draw();
  }

  private openStop(index: number): void {
    const stop = tour[index] ?? tour[0];
    const files = Object.entries(stop.files).map(([name, text]) => ({ name, text }));
    this.open({ files, active: files[0]?.name ?? "" }, { stop: tour.indexOf(stop) });
  }

  private openDraft(key: string, stop?: number): boolean {
    this.save();
    const draft = new Draft(key);
    try {
      return this.open(draft.read(), { draft, stop });
    } catch (error) {
      notify(`The saved work cannot be opened: ${reasonOf(error)}.`);
      return false;
    }
  }

  private async openLink(): Promise<boolean> {
    const fragment = location.hash;
    if (!isShared(fragment)) return false;
    try {
      return this.open(await fromFragment(fragment), { fragment });
    } catch (error) {
      notify(`The link cannot be opened: ${reasonOf(error)}.`);
      return false;
    }
  }

  private open(
    work: Work,
    { draft, stop, fragment }: { draft?: Draft; stop?: number | undefined; fragment?: string },
  ): boolean {
    if (!this.save() && !confirm("Your changes could not be saved. Leave them all the same?"))
      return false;
    [this.draft, this.stop, this.isSaved] = [draft, stop, true];
    this.isOutOfRoom = false;
    this.setTask(tour[stop ?? -1]?.task ?? "answers");
    this.files.load(work);
    this.remember(fragment);
    return true;
  }

  /** Returns whether nothing is left unsaved. */
  private save(): boolean {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.isSaved) return true;
    try {
      const [before, draft] = [this.draft?.key, this.draft ?? new Draft()];
      draft.write(this.files.work);
      [this.draft, this.isSaved] = [draft, true];
      if (draft.key !== before) this.remember();
    } catch {
      if (!this.isOutOfRoom)
        notify("This browser has no room to keep your work. Download it before you leave.");
    }
    this.isOutOfRoom = !this.isSaved;
    return this.isSaved;
  }

  private remember(fragment = ""): void {
    const state: TabState = { draft: this.draft?.key, stop: this.stop };
    history.replaceState(state, "", location.pathname + location.search + fragment);
    this.draw();
  }

  private draw(): void {
    const group = (label: string, options: HTMLOptionElement[]): HTMLElement[] =>
      options.length > 0 ? [Object.assign(element("optgroup", "", ...options), { label })] : [];
    const stops = tour.map(({ title }, at) => new Option(`${at + 1}. ${title}`, String(at)));
    const saved = drafts().map((draft) => new Option(titleOf(draft), draft.key));
    const current = this.draft?.key ?? this.stop?.toString() ?? "";
    const shared = current === "" ? [new Option("A shared model", "")] : [];
    this.picker.replaceChildren(...shared, ...group("Tour", stops), ...group("Your work", saved));
    this.picker.value = current;

    const stop = tour[this.stop ?? -1];
    part("tour", HTMLElement).hidden = !stop;
    if (!stop) return;
    const number = tour.indexOf(stop) + 1;
    const advice = [element("strong", "", `${stop.title}. `), ...prose(stop.advice)];
    part("advice", HTMLElement).replaceChildren(...advice);
    part("stop", HTMLElement).textContent = `${number} of ${tour.length}`;
    part("previous", HTMLButtonElement).disabled = number === 1;
    part("next", HTMLButtonElement).textContent = number === tour.length ? "Start again" : "Next";
  }
}

function titleOf(draft: Draft): string {
  const begun = draft.begun.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  try {
    return `${draft.read().files[0]?.name ?? ""}, ${begun}`;
  } catch {
    return `Unreadable, ${begun}`;
  }
}
