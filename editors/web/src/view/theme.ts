import { part } from "./dom";

const key = "problens.theme";

/** The system's theme holds until the user picks the other. */
export function setUpTheme(): void {
  const frame = part("explanation", HTMLIFrameElement);
  const system = matchMedia("(prefers-color-scheme: dark)");
  let picked = withStorage((storage) => storage.getItem(key)) ?? "";
  const apply = (): void => {
    for (const page of [document, frame.contentDocument])
      page?.documentElement.style.setProperty("color-scheme", picked);
  };
  part("theme", HTMLElement).onclick = () => {
    const other = system.matches ? "light" : "dark";
    picked = picked === other ? "" : other;
    apply();
    withStorage((storage) => storage.setItem(key, picked));
  };
  frame.addEventListener("load", apply);
  apply();
}

/** A browser may allow no storage, and a theme is not worth a message. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
