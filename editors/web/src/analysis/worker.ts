// A worker is sent one request at a time, and the compiled module as soon as the page has that.

import { instantiate } from "./module";
import type { Message, Request } from "./protocol";

const post = (message: Message): void => postMessage(message);
const module = Promise.withResolvers<WebAssembly.Module>();
const started = module.promise.then((compiled) => instantiate(compiled, post));

onmessage = ({ data }: MessageEvent<WebAssembly.Module | Request>) => {
  if (!("query" in data)) module.resolve(data);
  else
    started.then((serve) => serve(data)).catch((error: unknown) => post({ crash: String(error) }));
};
