// Files coming and going: the tabs, the File menu, dropping, downloading and sharing.

import type { Files } from "../editor/files";
import { isFileName, mostFiles, type WorkFile } from "../work/format";
import { readFile } from "../work/reading";
import { attempt, button, element, notify, part } from "./dom";
import type { Command } from "./menu";
import type { Shelf } from "./shelf";

const blankModels = {
  ProbLog: { name: "model.problog", text: "0.5::heads.\n\nquery(heads).\n" },
  Probalog: { name: "model.probalog", text: 'Heads("coin") :: 0.5.\n\n? Heads("coin").\n' },
};

const isTable = ({ name }: WorkFile): boolean => /\.(csv|tsv|facts|examples)$/i.test(name);
/** Programs come before the networks and tables that they may load. */
const rank = (file: WorkFile): number => (isTable(file) ? 2 : Number(/\.bif$/i.test(file.name)));

export class Filing {
  private readonly chooser = part("chooser", HTMLInputElement);

  constructor(
    private readonly files: Files,
    private readonly shelf: Shelf,
  ) {
    files.onChange(() => this.drawTabs());
    this.chooser.onchange = () => {
      const chosen = [...(this.chooser.files ?? [])];
      this.chooser.value = "";
      attempt(() => this.take(chosen));
    };
    const frame = part("explanation", HTMLIFrameElement);
    this.acceptDrops(window);
    frame.addEventListener("load", () => this.acceptDrops(frame.contentWindow));
  }

  commands(): Command[] {
    const { files, shelf } = this;
    const blanks = Object.entries(blankModels).map(([dialect, file]) => ({
      title: `New ${dialect} model`,
      run: () => shelf.openNew({ files: [file], active: file.name }),
    }));
    return [
      ...blanks,
      { title: "Open files…", run: () => this.chooser.click() },
      { title: "Add an empty file…", run: () => this.addEmpty() },
      { title: `Download \`${files.active}\``, run: () => this.download() },
      { title: "Rename this file…", run: () => this.rename() },
      ...(files.names.length > 1 ? [{ title: "Remove this file…", run: () => this.remove() }] : []),
      ...(shelf.hasDraft ? [{ title: "Delete this work…", run: () => shelf.deleteDraft() }] : []),
      { title: "Licences", run: () => void open("licences.txt") },
    ];
  }

  download(): void {
    const { active, files } = this.files.work;
    const blob = new Blob([files.find(({ name }) => name === active)?.text ?? ""], {
      type: "application/x-text",
    });
    const href = URL.createObjectURL(blob);
    Object.assign(element("a", ""), { href, download: active }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  async share(): Promise<void> {
    const field = part("link", HTMLInputElement);
    const copy = part("copy", HTMLElement);
    field.value = await this.shelf.link();
    copy.textContent = "Copy";
    copy.onclick = () =>
      attempt(async () => {
        field.select();
        await navigator.clipboard.writeText(field.value);
        copy.textContent = "Copied";
      });
    part("sharing", HTMLDialogElement).showModal();
    field.select();
  }

  private drawTabs(): void {
    const { names, active } = this.files;
    const tabs = part("tabs", HTMLElement);
    if ([...tabs.children].map((tab) => tab.textContent).join("/") !== names.join("/"))
      tabs.replaceChildren(...names.map((name) => button("", name, () => this.files.show(name))));
    for (const tab of tabs.children) tab.ariaCurrent = String(tab.textContent === active);
  }

  /** Captures the drop, or the editor would insert the file's text. */
  private acceptDrops(target: Window | null): void {
    const accept = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", event.type === "dragover");
      const dropped = [...event.dataTransfer.files];
      if (event.type === "drop") attempt(() => this.take(dropped));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const)
      target?.addEventListener(type, accept, true);
  }

  /** Files join the open work, but a model takes the place of an untouched example. */
  private async take(chosen: File[]): Promise<void> {
    this.makeRoom(chosen.length);
    const read = await Promise.all(chosen.map(readFile));
    const taken = read.sort((a, b) => rank(a) - rank(b));
    const [first] = taken;
    if (!first) return;
    if (new Set(taken.map(({ name }) => name)).size < taken.length)
      throw new Error("Two of these files have the same name.");
    if (this.shelf.isUntouched && !isTable(first)) {
      this.shelf.openNew({ files: taken, active: first.name });
      return;
    }
    const replaced = taken.map(({ name }) => name).filter((it) => this.files.names.includes(it));
    const isFree = this.shelf.isUntouched || replaced.length === 0;
    if (isFree || confirm(`Replace ${replaced.join(", ")}?`)) this.files.add(taken);
  }

  private addEmpty(): void {
    this.makeRoom(1);
    const name = this.askName("facts.csv");
    if (name) this.files.add([{ name, text: "" }]);
  }

  private rename(): void {
    const name = this.askName(this.files.active);
    if (name) this.files.renameActive(name);
  }

  private remove(): void {
    if (confirm(`Remove ${this.files.active}?`)) this.files.removeActive();
  }

  private askName(suggestion: string): string | undefined {
    const name = prompt("The name of the file:", suggestion)?.trim();
    if (!name) return undefined;
    if (!isFileName(name)) notify(`\`${name}\` cannot be the name of a file.`);
    else if (this.files.names.includes(name)) notify(`There is a \`${name}\` already.`);
    else return name;
    return undefined;
  }

  private makeRoom(count: number): void {
    if (this.files.names.length + count > mostFiles)
      throw new Error(`The playground holds ${mostFiles} files at most.`);
  }
}
