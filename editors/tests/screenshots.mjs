// Takes hover.png and explain.png. Run by editors/screenshots.
import path from "node:path";

import { shows, Workbench } from "./support/workbench.mjs";

const [folder, theme] = process.argv.slice(2);

const model = `% Each link is up with some probability.
0.95::link(office, switch).
0.9::link(switch, fibre).
0.98::link(fibre, cloud).
0.7::link(switch, radio).
0.6::link(office, radio).
0.8::link(radio, cloud).

reach(X, Y) :- link(X, Y).
reach(X, Z) :- link(X, Y), reach(Y, Z).
online(X) :- reach(X, cloud).

query(online(switch)).
query(online(office)).
`;

const workbench = new Workbench();
workbench.workspace.write("network.pl", model);
try {
  await workbench.start({
    flags: ["--disable-workspace-trust"],
    screen: { viewport: { width: 1720, height: 700 }, deviceScaleFactor: 1.5 },
    settings: {
      "workbench.colorTheme": theme,
      "breadcrumbs.enabled": false,
      "editor.hover.above": false,
      "editor.lightbulb.enabled": "off",
      "editor.occurrencesHighlight": "off",
    },
  });
  const { page, panel } = workbench;
  const editor = await workbench.open("network.pl");
  await workbench.run("View: Toggle Primary Side Bar Visibility");
  await shows(editor, "= 0.9");
  const area = await page.locator(".part.editor").boundingBox();

  const hover = await workbench.hover(14, 9);
  await shows(hover, "link(office,radio)");
  const box = await hover.boundingBox();
  await page.screenshot({
    path: path.join(folder, "hover.png"),
    animations: "disabled",
    clip: {
      ...area,
      width: box.x + box.width + 30 - area.x,
      height: box.y + box.height + 20 - area.y,
    },
  });

  await page.keyboard.press("Escape");
  await workbench.run("problens: Explain the Atom at the Cursor");
  await panel.locator(".picture svg").waitFor();
  // Drag the border between the two, to make room for the graph.
  const { x, y, width } = await editor.boundingBox();
  await page.mouse.move(x + width, y + 300);
  await page.mouse.down();
  await page.mouse.move(x + 460, y + 300, { steps: 3 });
  await page.mouse.up();
  await panel.getByRole("slider", { name: "link(switch, fibre)" }).fill("0.5");
  await panel.locator("h1").click();
  await panel.locator("output:not(.pending)").waitFor();
  await panel
    .locator(".witnesses summary")
    .first()
    .hover({ position: { x: 30, y: 10 } });
  await editor.locator('[class*="TextEditorDecorationType"]').first().waitFor();
  await page.screenshot({
    path: path.join(folder, "explain.png"),
    animations: "disabled",
    clip: area,
  });
} finally {
  await workbench.stop();
}
