// A worker is sent one request at a time, and the compiled module as soon as the page has that.

import { instantiate } from "./module";
import type { Message, Request } from "./protocol";

const post = (json: string): void => postMessage(json);
const crash = (error: unknown): void =>
  post(JSON.stringify({ crash: String(error) } satisfies Message));
const module = Promise.withResolvers<WebAssembly.Module>();
const started = module.promise.then((compiled) => instantiate(compiled, post));

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (!("query" in data)) module.resolve(data);
  else started.then((serve) => serve(data)).catch(crash);
};
