// Puts the page together.

import { Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";

import { editingCommands } from "./editor/commands";
import { Features } from "./editor/features";
import { Files } from "./editor/files";
import { plainEditing } from "./editor/setup";
import { Session } from "./session";
import { attempt, notify, part } from "./view/dom";
import { ExplanationView } from "./view/explanation";
import { Filing } from "./view/filing";
import { type Command, showMenu } from "./view/menu";
import { Results } from "./view/results";
import { Shelf } from "./view/shelf";
import { setUpTheme } from "./view/theme";

const module = fetch("problens.wasm").then(async (response) => {
  if (!response.ok) throw new Error("problens.wasm could not be loaded.");
  return WebAssembly.compile(await response.arrayBuffer());
});

const files: Files = new Files(part("editor", HTMLElement), () => extensions);
const session = new Session(module, files);
const explanation = new ExplanationView(session);
const explain = (atom: string): void => explanation.show(atom);
const results = new Results(session, explain);
const shelf = new Shelf(files, (task) => (results.task = task));
const filing = new Filing(files, shelf);

const commands = editingCommands(session, explain);
const download: Command = { title: "Download", key: "Mod-s", run: () => filing.download() };
const bindings = [...commands, download].map(({ key, run }) => ({
  key,
  run: () => (attempt(run), true),
}));
const extensions = [
  Prec.high(keymap.of(bindings)),
  plainEditing,
  new Features(session, explain).extension,
];

for (const [id, offers] of [
  ["file-menu", () => filing.commands()],
  ["edit-menu", () => commands],
] as const) {
  const opener = part(id, HTMLElement);
  opener.onclick = () => showMenu(offers(), opener.getBoundingClientRect());
}
part("share", HTMLElement).onclick = () => attempt(() => filing.share());
part("dismiss", HTMLElement).onclick = () => notify("");

setUpTheme();
attempt(() => shelf.start());
