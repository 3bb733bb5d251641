import { attempt, button, element, part, prose } from "./dom";

export interface Command {
  title: string;
  /** As CodeMirror spells it. */
  key?: string;
  run: () => Promise<void> | void;
}

const margin = 8;

/** Offers some commands below a place. Escape, Tab or a click elsewhere gives the focus back. */
export function showMenu(commands: Command[], below: { left: number; bottom: number }): void {
  const menu = part("menu", HTMLElement);
  const items = commands.map(({ title, key, run }) => {
    const item = button("", element("span", "", ...prose(title)), () => {
      menu.hidePopover();
      attempt(run);
    });
    item.role = "menuitem";
    if (key) item.append(element("kbd", "", keyName(key)));
    return item;
  });
  menu.replaceChildren(...items);
  menu.onkeydown = (event) => {
    if (event.key === "Tab") menu.hidePopover();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const current = items.findIndex((item) => item === document.activeElement);
    items.at((current + step) % items.length)?.focus();
  };
  if (items[0]) items[0].autofocus = true;
  menu.style.inset = "0 auto auto 0";
  menu.showPopover();
  const fitted = (wanted: number, room: number): string =>
    `${Math.max(margin, Math.min(wanted, room - margin))}px`;
  menu.style.left = fitted(below.left, innerWidth - menu.offsetWidth);
  menu.style.top = fitted(below.bottom + 2, innerHeight - menu.offsetHeight);
}

function keyName(key: string): string {
  const modifier = navigator.userAgent.includes("Mac") ? "Cmd" : "Ctrl";
  const names = key.replace("Mod", modifier).split("-");
  return names.map((name) => (name.length === 1 ? name.toUpperCase() : name)).join("+");
}
