// Takes the manual's picture of the playground, into the folder that is named.
import path from "node:path";

import { Site } from "./support/playground.mjs";

const site = new Site();
try {
  await site.start();
  const tab = await site.visit({ after() {} }, { viewport: { width: 1280, height: 760 } });
  await tab.button("Next").click();
  await tab.shows(".hint", /prior/);
  await tab.button("bad_starter").click();
  await tab.shows(tab.panel.locator("body:not(.stale) h1"), "bad_starter");
  const file = path.join(process.argv[2], "playground.png");
  await tab.page.screenshot({ path: file, animations: "disabled" });
} finally {
  await site.stop();
}
