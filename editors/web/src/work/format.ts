// Some files as they are stored in the browser and in a link. Later releases must open every
// version, so a change needs a new one, and a new fixture in `editors/tests/web`.

const version = 1;

/** Far more than anyone types, and than a browser stores. */
export const mostBytes = 32_000_000;
export const mostFiles = 100;

export interface WorkFile {
  name: string;
  text: string;
}

/** There is at least one file, and no two have the same name. */
export interface Work {
  files: WorkFile[];
  /** The name of the file that is shown. */
  active: string;
}

export function serialise({ files, active }: Work): string {
  return JSON.stringify({ version, active, files });
}

/** Throws for anything but a `Work`, since a link may hold anything. */
export function parse(json: string): Work {
  const stored = parseJson(json) as Partial<Record<string, unknown>> | null;
  if (typeof stored?.version === "number" && stored.version > version) throw tooNew();
  const files = stored?.version === version && Array.isArray(stored.files) ? stored.files : [];
  if (!files.every(isFile) || !files[0] || files.length > mostFiles) throw damaged();
  const names = files.map(({ name }) => name);
  if (new Set(names).size < names.length) throw damaged();
  const active = names.find((name) => name === stored?.active) ?? files[0].name;
  return { files: files.map(({ name, text }) => ({ name, text })), active };
}

/** There are no folders, so that a file has only one name. */
export function isFileName(name: string): boolean {
  return /^[^/\\\p{Cc}\p{Cs}]{1,255}$/u.test(name) && name !== "." && name !== "..";
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw damaged();
  }
}

function isFile(file: unknown): file is WorkFile {
  const { name, text } = (file ?? {}) as Partial<Record<string, unknown>>;
  return typeof name === "string" && isFileName(name) && typeof text === "string";
}

export function tooNew(): Error {
  return new Error("it was made by a newer version of the playground");
}

export function damaged(): Error {
  return new Error("it is damaged or incomplete");
}
