// The playground, in Chromium.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import path from "node:path";
import { after, before, describe, test } from "node:test";
import { deflateSync } from "node:zlib";

import { Site } from "./support/playground.mjs";
import { editors, eventually } from "./support/workspace.mjs";

const site = new Site();
before(() => site.start());
after(() => site.stop());

const fixture = (name) => readFileSync(path.join(import.meta.dirname, "web", name), "utf8");
const example = (name) => readFileSync(path.join(editors, "..", "examples", name), "utf8");
const linkTo = (work) => `#v1=${deflateSync(JSON.stringify(work)).toString("base64url")}`;
const modelLink = (text) => linkTo({ version: 1, files: [{ name: "model.pl", text }] });

const range = (name) => `between(1, 1000000000, ${name})`;
const endless = `endless :- ${range("X")}, ${range("Y")}, X + Y < 0.\n`;
const tooHard = `0.02::on(X) :- between(1, 300, X).
pair :- between(1, 300, X), between(1, 12, K), Y is (X * X * K + X * 7 + K * K * 31) mod 293 + 1,
    X \\= Y, on(X), on(Y).
query(pair).`;

/** A visit that has got as far as the first answer. */
async function visit(t, options) {
  const tab = await site.visit(t, options);
  await tab.answers("reach(p3,p1) 0.86");
  return tab;
}

test("the whole site is under 2 MB with gzip", (t) => {
  const bytes = site.compressedBytes();
  t.diagnostic(`${bytes} bytes`);
  assert.ok(bytes < 2e6, `${bytes} bytes`);
});

test("the site shows the licences of its crates and scripts", async (t) => {
  const tab = await visit(t);
  const opened = tab.page.waitForEvent("popup");
  await tab.choose("File", "Licences");
  const text = await (await opened).locator("pre").textContent();
  for (const expected of [/^salsa \d/m, /^@codemirror\/view \d/m, /Copyright.*Marijn Haverbeke/])
    assert.match(text, expected);
  assert.doesNotMatch(text, /^(oxidd|tokio|eslint)/m);
});

describe("answers", () => {
  test("hints, answers and the explanation follow an edit", async (t) => {
    const tab = await visit(t);
    await tab.shows(".hint", "= 0.86");
    await tab.write("% é😀\n0.5::'😀'. 0.2::b.\nc :- '😀', b. query(c). query(b).");
    await tab.answers("c 0.1, b 0.2");
    await tab.shows(".cm-line:last-child", "c :- '😀', b. query(c).= 0.1 query(b).= 0.2");
    await tab.shows(".token-keyword", "query | query");
    await tab.shows(tab.panel.locator("header"), "c0.1");
    await tab.button("b").click();
    await tab.shows(tab.panel.locator("header"), "b0.2");
  });

  test("each stop of the tour has a result, and no mistake", async (t) => {
    const tab = await visit(t);
    const results = [
      /flat_battery0\.236/,
      /connected\(lisbon,vienna\)0\.\d/,
      /Flow\("session", "cache"\)0\.\d/,
      /needs_visit0\.\d/,
      /passes0\.\d/,
      /Fitted to 40 examples/,
      /Expected utility 43umbrella.*dry0\.85/,
    ];
    for (const result of results) {
      await tab.button("Next").click();
      await tab.shows('[aria-busy="false"] #result', result);
      await tab.shows("#problems", "");
    }
    await tab.button("Start again").click();
    await tab.answers("reach(p3,p1) 0.86");
  });

  test("a recursive model gets the answers of the command line", async (t) => {
    const tab = await visit(t);
    const [model, links] = ["network.problog", "links.csv"];
    await tab.drop({ [model]: example(model), [links]: example(links) });
    const command = ["run", "--digits=4", path.join(editors, "..", "examples", model)];
    const printed = execFileSync(process.env.PROBLENS_SERVER, command, { encoding: "utf8" });
    await tab.answers(printed.trim().replaceAll(": ", " ").replaceAll("\n", ", "));
    await tab.shows(tab.panel.locator(".witnesses"), /up\(lisbon,/);
  });

  test("the likeliest states", async (t) => {
    const tab = await visit(t);
    await tab.write(example("cough.problog"));
    await tab.page.selectOption("#task", "map");
    await tab.answers("flu false, cold true");
    await tab.page.selectOption("#task", "mpe");
    await tab.shows("#result", /Probability given the evidence 0\.\d.*coldline 3taken/);
  });

  test("learned weights are written into the model", async (t) => {
    const tab = await visit(t);
    await tab.drop({
      "coin.pl": ":- learn_from('tosses.csv').\nt(_)::heads.\nquery(heads).",
      "tosses.csv": "heads\ntrue\ntrue\ntrue\nfalse\n",
    });
    await tab.answers("heads 0.75");
    await tab.page.selectOption("#task", "learn");
    await tab.answers("heads line 2 0.75");
    await tab.button("Write the weights into the model").click();
    await tab.holds(/^0\.75::heads\.$/m);
  });

  test("a file of examples is learned from, and named", async (t) => {
    const tab = await visit(t);
    await tab.drop({
      "coin.pl": "t(_)::heads.",
      "coin.examples": "evidence(heads, true).\n---\nevidence(heads, false).",
    });
    await tab.shows("#tabs button", "coin.pl | coin.examples");
    await tab.page.selectOption("#task", "learn");
    await tab.shows("#result", /^Fitted to 2 examples in coin\.examples,.*heads line 10\.5/);
  });

  test("a what-if is written into the model, and can be undone", async (t) => {
    const tab = await visit(t);
    await tab.write("0.5::a.\n0.2::b :- a.\nquery(b).");
    await tab.shows(tab.panel.locator("body:not(.stale) header"), "b0.1");
    await tab.panel.locator(".what-if li input[type=number]").first().fill("0.8");
    await tab.keyboard.press("Enter");
    await tab.shows(tab.panel.locator(".outcome .answer"), /0\.4/);
    await tab.panel.getByRole("button", { name: "Write to file" }).click();
    await tab.holds("0.5::a.\n0.8::b :- a.\nquery(b).");
    await tab.shows(tab.panel.locator("body:not(.stale) header"), "b0.4");
    await tab.panel
      .locator("body:not(.stale) .witnesses")
      .getByText("a", { exact: true })
      .first()
      .click();
    await tab.shows(".cm-activeLine", "0.5::a.");
    await tab.keyboard.press("Control+z");
    await tab.answers("b 0.1");
  });

  test("an endless model leaves editing alone, and an edit cancels it", async (t) => {
    const tab = await visit(t);
    await tab.shows(tab.panel.locator("header"), /0\.86/);
    await tab.shows(".hint", "= 0.86");
    const workers = tab.page.workers();
    await tab.write(`${endless}query(endless).\nb :- endl`);
    await tab.shows("#problems", /no full stop/);
    await tab.keyboard.press("Control+Space");
    await tab.shows(".cm-completionLabel", /endless/);
    await tab.page.locator('#results.stale[aria-busy="true"]').waitFor();

    await tab.write("0.3::a. query(a).");
    await tab.answers("a 0.3");
    await eventually(() => assert.ok(workers.some((it) => !tab.page.workers().includes(it))));
  });

  test("neither a hover nor an explanation waits for an endless one", async (t) => {
    const tab = await visit(t);
    await tab.write(`${endless}query(endless).\n0.3::easy.\nquery(easy).`);
    await tab.shows(".token-number", /0\.3/);
    for (let step = 0; step < 3; step++) await tab.keyboard.press("ArrowLeft");
    await tab.keyboard.press("Control+i");
    await tab.shows(".hover", /easy 0\.3/);
    await tab.keyboard.press("Control+Home");
    await tab.keyboard.press("Control+Enter");
    await tab.keyboard.press("Control+End");
    for (let step = 0; step < 3; step++) await tab.keyboard.press("ArrowLeft");
    await tab.keyboard.press("Control+Enter");
    await tab.shows(tab.panel.locator("body:not(.stale) header"), "easy0.3");
  });

  test("the chosen atom stays through a mistake, and goes when the model has lost it", async (t) => {
    const tab = await visit(t);
    await tab.write("0.5::a. 0.2::b. query(a). query(b).");
    await tab.button("b").click();
    await tab.write("0.5::a. 0.2::c. query(a). query(b).");
    await tab.shows("#result", /1 query is not answered/);
    await tab.shows(tab.panel.locator("body:not(.stale) h1"), "b");
    await tab.write("0.5::a. 0.1::b. query(a). query(b).");
    await tab.shows(tab.panel.locator("header"), "b0.1");
    await tab.write("0.4::a. query(a).");
    await tab.shows(tab.panel.locator("header"), "a0.4");
  });

  test("every answer can be reached, and those for one atom are told apart", async (t) => {
    const tab = await visit(t);
    await tab.write("0.5::a(X) :- between(1, 201, X).\nquery(a(_)).");
    await tab.button("Show more of the other 1").click();
    await tab.shows("#result li:nth-child(n + 201)", /^a\(\d+\)0\.5$/);
    await tab.drop({ "twice.probalog": "A(1) :: 0.5.\n? A(1).\n! A(1).\n? A(1).\n" });
    await tab.answers("A(1) line 2 0.5, A(1) line 4 1");
  });

  test("the timeout can be raised", async (t) => {
    const tab = await site.visit(t, { tick: 10, fragment: modelLink(tooHard) });
    await tab.shows("#problems", /10 s; raise the timeout/);
    await tab.page.selectOption("#timeout", "60");
    await tab.shows("#problems", /60 s; raise the timeout/);
  });

  test("a model that is too hard gets an estimate, which looks different", async (t) => {
    const tab = await visit(t, { tick: "real" });
    await tab.write(tooHard);
    await tab.shows("#result .rows li:has(.inexact)", /^pairnot exact.*\d/);
  });
});

describe("editing, by keyboard alone", () => {
  test("a hover lists the witnesses, and the cursor's atom can be explained", async (t) => {
    const tab = await visit(t);
    await tab.write("0.5::a. 0.2::b.\nc :- a.\nc :- b.\nquery(a).\nquery(c).");
    await tab.answers("a 0.5, c 0.6");
    for (let step = 0; step < 3; step++) await tab.keyboard.press("ArrowLeft");
    await tab.keyboard.press("Control+i");
    await tab.shows(".hover ol li", /^0\.5 +a .* \| 0\.2 +b /);
    await tab.keyboard.press("Control+Enter");
    await tab.shows(tab.panel.locator("header"), "c0.6");
  });

  test("a mistake is marked, withholds its answer, and has a fix", async (t) => {
    const tab = await visit(t);
    await tab.write("0.3::rain.\nquery(wet).\nwet :- rian.");
    await tab.shows("#result", /1 query is not answered/);
    await tab.shows(".cm-lintRange-error", "rian");
    await tab.keyboard.press("ArrowLeft");
    await tab.keyboard.press("Control+.");
    await tab.shows("#menu :focus", "Change to rain");
    await tab.keyboard.press("Enter");
    await tab.answers("wet 0.3");
    await tab.keyboard.press("Control+z");
    await tab.shows('[aria-busy="false"] #result', /1 query is not answered/);
    await tab.page
      .locator("#problems")
      .getByRole("button", { name: "Change to rain" })
      .press("Enter");
    await tab.holds("0.3::rain.\nquery(wet).\nwet :- rain.");
  });

  test("completion, formatting and renaming", async (t) => {
    const tab = await visit(t);
    await tab.write("0.5::linked(a,b).\nq:-");
    await tab.keyboard.insertText("lin");
    await tab.shows(".cm-tooltip-autocomplete [aria-selected] .cm-completionLabel", "linked/2");
    // The editor ignores Enter for a moment after the list has opened.
    await tab.page.waitForTimeout(200);
    for (const key of ["Enter", "a", "Tab", "Shift+X", "End", "."]) await tab.keyboard.press(key);
    await tab.holds("0.5::linked(a,b).\nq:-linked(a, X).");
    await tab.keyboard.press("Control+Shift+F");
    await tab.holds("0.5::linked(a, b).\nq :- linked(a, X).\n");
    await tab.keyboard.press("Control+Home");
    for (let step = 0; step < 6; step++) await tab.keyboard.press("ArrowRight");
    tab.page.once("dialog", (dialog) => dialog.accept("edge"));
    await tab.keyboard.press("F2");
    await tab.holds("0.5::edge(a, b).\nq :- edge(a, X).\n");
  });

  test("Tab leaves the editor, and a menu gives the focus back", async (t) => {
    const tab = await visit(t);
    await tab.editor.press("Tab");
    await tab.page.locator("#task:focus").waitFor();
    await tab.button("File").press("Enter");
    await tab.keyboard.press("ArrowDown");
    await tab.shows("#menu :focus", "New Probalog model");
    await tab.keyboard.press("Enter");
    await tab.answers('Heads("coin") 0.5');
    await tab.page.locator("#file-menu:focus").waitFor();
    await tab.keyboard.press("Enter");
    await tab.keyboard.press("Tab");
    await tab.page.locator("#edit-menu:focus").waitFor();
    await tab.page.locator("#menu").waitFor({ state: "hidden" });
  });
});

describe("files", () => {
  test("a dropped table joins the model, and keeps its line ends", async (t) => {
    const tab = await visit(t);
    await tab.write(
      ":- use_module(library(db)).\n:- csv_load('t.csv', t).\nP::a :- t(P).\nquery(a).",
    );
    await tab.shows("#problems", /t\.csv/);
    await tab.drop({ "t.csv": "p\r\n0.2" });
    await tab.answers("a 0.2");
    await tab.editor.press("Control+End");
    await tab.keyboard.type("5");
    await tab.answers("a 0.25");
    assert.deepEqual(await tab.download(), ["t.csv", "p\r\n0.25"]);

    const question = tab.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await tab.drop({ "t.csv": "p\n0.9" });
    await question;
    assert.deepEqual(await tab.download(), ["t.csv", "p\r\n0.25"]);
  });

  test("files with a byte order mark are read, and keep it", async (t) => {
    const tab = await visit(t);
    const model =
      "\uFEFF:- use_module(library(db)).\n:- csv_load('t.csv', t).\nP::a(X) :- t(X, P).\nquery(a(_)).";
    const table = "\uFEFFx;p\r\nthé;0.2";
    await tab.drop({ "t.csv": Buffer.from(table, "utf16le"), "m.pl": model });
    await tab.answers("a(thé) 0.2");
    await tab.holds(/^:- use_module/);
    await tab.button("t.csv").click();
    await tab.editor.press("Control+End");
    await tab.keyboard.type("5");
    await tab.answers("a(thé) 0.25");
    await tab.page.reload();
    await tab.answers("a(thé) 0.25");
    assert.deepEqual(await tab.download(), ["t.csv", `${table}5`]);
  });

  test("a program is shown before the network that it loads", async (t) => {
    const tab = await visit(t);
    const names = ["greenhouse.bif", "greenhouse.problog"];
    await tab.drop(Object.fromEntries(names.map((name) => [name, example(name)])));
    await tab.shows("#result", /needs_visit0\.\d/);
  });

  test("a dropped network answers every variable, and what is not text is refused", async (t) => {
    const tab = await visit(t);
    await tab.drop({ "greenhouse.bif": example("greenhouse.bif") });
    await tab.shows("#result", /'Pump'\(broken\)0\.\d/);
    await tab.drop({ "latin.pl": [0x63, 0xe9, 0x2e] });
    await tab.shows("#notice-text", /^latin.pl is not text in UTF-8. Save/);
    await tab.shows("#tabs button", "greenhouse.bif");
  });

  test("work survives a reload, and two tabs that edit it keep both texts", async (t) => {
    const tab = await visit(t);
    await tab.write("0.9::a. query(a).");
    await tab.answers("a 0.9");
    await tab.write("0.1::a. query(a).");
    await tab.holds("0.1::a. query(a).");
    await tab.page.reload();
    await tab.answers("a 0.1");

    const other = await tab.another(site.address);
    await other.answers("a 0.1");
    await other.write("0.2::a. query(a).");
    await tab.isStored(/0\.2::a/);
    await tab.write("0.3::a. query(a).");
    await tab.answers("a 0.3");
    for (const { page } of [tab, other]) await page.reload();
    await tab.answers("a 0.3");
    await other.answers("a 0.2");
  });

  test("deleting work leaves what another tab has made of it", async (t) => {
    const tab = await visit(t);
    await tab.write("0.1::a. query(a).");
    await tab.isStored(/0\.1::a/);
    const other = await tab.another(site.address);
    await other.write("0.2::a. query(a).");
    await tab.isStored(/0\.2::a/);
    tab.page.once("dialog", (dialog) => dialog.accept());
    await tab.choose("File", "Delete this work");
    await tab.answers("reach(p3,p1) 0.86");
    await other.page.reload();
    await other.answers("a 0.2");
  });

  test("work that cannot be stored is not left without a question", async (t) => {
    const tab = await visit(t);
    await tab.page.evaluate(() => {
      for (let size = 1 << 24, key = 0; size > 0; key++) {
        try {
          localStorage.setItem(key, "x".repeat(size));
        } catch {
          size >>= 1;
        }
      }
    });
    await tab.write("0.1::a. query(a).");
    await tab.shows("#notice-text", /no room/);
    const question = tab.page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
    await tab.button("Next").click();
    await question;
    await tab.holds("0.1::a. query(a).");
  });

  test("a draft of version 1 opens", async (t) => {
    const localStorage = [{ name: "problens.draft.1.a", value: fixture("draft-v1.json") }];
    const origins = [{ origin: new URL(site.address).origin, localStorage }];
    const tab = await site.visit(t, { storageState: { cookies: [], origins } });
    await tab.answers("hot(thé) 0.25");
  });
});

describe("links", () => {
  test("a link of version 1 opens, and so does a link to that", async (t) => {
    const tab = await site.visit(t, { fragment: fixture("link-v1.txt").trim() });
    await tab.answers("hot(thé) 0.25");
    await tab.button("cups.csv").click();
    const other = await site.visit(t, { fragment: new URL(await tab.share()).hash });
    await other.answers("hot(thé) 0.25");
    assert.deepEqual(await other.download(), ["cups.csv", "drink,p\r\nthé,0.25\r\n"]);
  });

  test("opening a link, and editing it, overwrites nothing", async (t) => {
    const tab = await visit(t);
    await tab.write("0.1::mine. query(mine).");
    await tab.answers("mine 0.1");
    await tab.page.goto(site.address + modelLink("0.2::theirs. query(theirs)."));
    await tab.answers("theirs 0.2");
    await tab.write("0.3::theirs. query(theirs).");
    await tab.answers("theirs 0.3");
    await tab.page.reload();
    await tab.answers("theirs 0.3");
    const mine = tab.page.locator("option", { hasText: "citations.problog" });
    await tab.page.selectOption("#work", await mine.getAttribute("value"));
    await tab.answers("mine 0.1");
  });

  test("a link that cannot be opened says why", async (t) => {
    const file = { name: "a.pl", text: "" };
    const tab = await visit(t);
    for (const [fragment, reason] of [
      [modelLink("0.5::a.").slice(0, -6), /damaged/],
      [`#v1=${deflateSync("{").toString("base64url")}`, /damaged/],
      ["#v2=abc", /newer version/],
      [linkTo({ version: 2 }), /newer version/],
      [linkTo({ version: 1, files: [file, file] }), /damaged/],
      [linkTo({ version: 1, files: [{ ...file, name: "../a.pl" }] }), /damaged/],
      [linkTo({ version: 1, files: [{ ...file, text: 1 }] }), /damaged/],
      [modelLink(" ".repeat(33e6)), /damaged/],
    ]) {
      await tab.page.goto(site.address + fragment);
      await tab.shows("#notice:not([hidden])", reason);
      await tab.button("Dismiss").click();
    }
    await tab.answers("reach(p3,p1) 0.86");
  });

  test("no link is made that a browser would refuse to open", async (t) => {
    const tab = await visit(t);
    const noise = createHash("shake256", { outputLength: 1_600_000 }).digest("base64");
    const buffer = Buffer.from(noise.replace(/.{80}/g, "$&\n"));
    await tab.page.setInputFiles("#chooser", { name: "noise.csv", mimeType: "text/csv", buffer });
    await tab.shows("#tabs button", /noise\.csv/);
    await tab.button("Share").click();
    await tab.shows("#notice-text", /too large for a link/);
  });

  test("somebody else's text stays text", async (t) => {
    const markup = "<img src=x id=injected>![x](x) `<b id=injected>`";
    const text = `% ${markup}\n0.5::'${markup}'.\nq :- '${markup}!'.\nquery('${markup}').`;
    const fragment = linkTo({ version: 1, files: [{ name: `${markup}.pl`, text }] });
    const tab = await site.visit(t, { fragment });
    await tab.answers(`'${markup}' 0.5`);
    await tab.shows("#tabs button", `${markup}.pl`);
    await tab.shows("#problems", /<img src=x id=injected>/);
    await tab.shows(tab.panel.locator("h1"), `'${markup}'`);
    await tab.editor.press("Control+End");
    for (let step = 0; step < 6; step++) await tab.keyboard.press("ArrowLeft");
    await tab.keyboard.press("Control+i");
    await tab.shows(".hover", /<img src=x id=injected>/);
    for (const page of [tab.page, tab.panel])
      assert.equal(await page.locator("#injected, main img[src]").count(), 0);
  });
});

describe("looks", () => {
  test("the theme is the system's until another is picked", async (t) => {
    const tab = await visit(t, { colorScheme: "dark" });
    const hasPaper = (colour) =>
      eventually(async () => {
        for (const body of [tab.page.locator("body"), tab.panel.locator("body")])
          assert.equal(await body.evaluate((it) => getComputedStyle(it).backgroundColor), colour);
      });
    await hasPaper("rgb(27, 31, 36)");
    await tab.page.click("#theme");
    await tab.page.reload();
    await hasPaper("rgb(255, 255, 255)");
  });

  test("nothing is wider than a phone", async (t) => {
    const tab = await visit(t, { viewport: { width: 320, height: 640 } });
    await tab.page.selectOption("#work", "3");
    await tab.shows(tab.panel.locator("h1"), /Injection/);
    const overflow = ({ scrollWidth, clientWidth }) => scrollWidth - clientWidth;
    for (const page of [tab.page, tab.panel])
      assert.equal(await page.locator("html").evaluate(overflow), 0);
  });
});
