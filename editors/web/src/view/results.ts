// The answers or the result of another task, and the list of mistakes.

import { bar } from "../../../vscode/src/webview/dom";
import type { Answer, Assigned, Inference, Learned, Parameter } from "../analysis/protocol";
import type { Problem, Solution } from "../analysis/protocol";
import { type News, onFailure, type Session } from "../session";
import { attempt, button, type Child, element, part, prose } from "./dom";
import { problemList } from "./problems";

export type Task = "answers" | "mpe" | "map" | "decide" | "learn";

const rowsAtOnce = 200;
const mostPrinted = 10_000;

export class Results {
  private readonly section = part("results", HTMLElement);
  private readonly content = part("result", HTMLElement);
  private readonly picker = part("task", HTMLSelectElement);
  private readonly problems = part("problems", HTMLElement);
  /** A task finds mistakes of its own, and then its list is the one to show. */
  private hasTaskListed = false;

  constructor(
    private readonly session: Session,
    private readonly explain: (atom: string) => void,
  ) {
    session.onNews((news) => this.receive(news));
    this.picker.onchange = () => session.refresh("switch");
    const timeout = part("timeout", HTMLSelectElement);
    timeout.value = String(session.timeout);
    timeout.onchange = () => {
      session.timeout = Number(timeout.value);
      session.refresh("switch");
    };
  }

  get task(): Task {
    return this.picker.value as Task;
  }

  set task(task: Task) {
    this.picker.value = task;
  }

  private receive(news: News): void {
    switch (news.kind) {
      case "outdated":
        this.hasTaskListed = false;
        this.section.ariaBusy = "true";
        this.section.classList.add("stale");
        if (news.change === "load") this.content.replaceChildren();
        break;
      case "model":
        part("dialect", HTMLElement).textContent = dialectNames[news.dialect ?? ""] ?? "";
        if (news.dialect === null) {
          this.list([]);
          this.show([note("A model's name ends in `.pl`, `.problog`, `.probalog` or `.bif`.")]);
        } else if (this.task !== "answers") {
          this.solve(this.task).catch(onFailure((message) => this.show([note(message)])));
        }
        break;
      case "problems":
        if (!this.hasTaskListed) this.list(news.problems);
        break;
      case "answers":
        if (this.task === "answers") this.show(this.inference(news.inference), news.isFinal);
        break;
      case "failure":
        this.show([element("p", "error", news.message)]);
    }
  }

  private show(children: Child[], isFinal = true): void {
    this.content.replaceChildren(element("div", "", ...children));
    this.section.ariaBusy = String(!isFinal);
    this.section.classList.remove("stale");
  }

  private list(problems: Problem[]): void {
    this.problems.replaceChildren(...problemList(problems, this.session));
  }

  private async solve(task: Exclude<Task, "answers">): Promise<void> {
    const { optimiser, model = "", files } = this.session;
    const examples = files.names.filter((name) => name.endsWith(".examples"));
    const result = await (task === "learn"
      ? optimiser.ask(model, { kind: task, examples })
      : optimiser.ask(model, { kind: task }));
    this.hasTaskListed = true;
    this.list(result.diagnostics);
    this.show("examples" in result ? this.learned(result, examples) : this.solution(result, task));
  }

  private inference({ answers, withheld, is_undecided, printed }: Inference): Child[] {
    const decide = (): void => {
      this.task = "decide";
      this.session.refresh("switch");
    };
    const queries = withheld === 1 ? "1 query is" : `${withheld} queries are`;
    return [
      this.answers(answers, true),
      answers.length + withheld === 0 && note("There is no query yet."),
      withheld > 0 && note(`${queries} not answered, since an error could change the answer.`),
      is_undecided &&
        note("Some answers depend on decisions. ", button("link", "Find the best", decide)),
      printed && element("pre", "printed", printed.slice(0, mostPrinted)),
    ];
  }

  private answers(answers: Answer[], canExplain: boolean): Child {
    // Probalog may ask for one atom before an observation and after it.
    const byAtom = Map.groupBy(answers, ([atom]) => atom);
    return table(answers, ([atom, line, probability, exact, text]) => [
      element(
        "span",
        "",
        canExplain
          ? button("link code", atom, () => this.explain(atom))
          : element("span", "code", atom),
        line !== null &&
          byAtom.get(atom)?.length !== 1 &&
          element("span", "muted", ` line ${line}`),
      ),
      exact && probability !== null ? bar(probability) : element("span", "muted", "not exact"),
      element("span", exact ? "number" : "number inexact", text),
    ]);
  }

  private solution(solution: Solution, task: Task): Child[] {
    if ("refusal" in solution) return [note(`There is no result, since ${solution.refusal}.`)];
    const { text, exact, assignment, answers = [] } = solution;
    const [yes, no] = task === "map" ? ["true", "false"] : ["taken", "not taken"];
    const row = ({ atom, line, holds, bindings }: Assigned): Child[] => [
      element("span", holds ? "code" : "code muted", atom),
      element("span", "muted", [line && `line ${line}`, bindings].filter(Boolean).join(", ")),
      element("span", holds ? "number" : "number muted", holds ? yes : no),
    ];
    const measure = task === "decide" ? "Expected utility " : "Probability given the evidence ";
    return [
      element("p", "", measure, element("span", exact ? "number" : "number inexact", text)),
      table(assignment, row) || note(nothingToChoose[task] ?? ""),
      answers.length > 0 && note("The answers under this strategy:"),
      this.answers(answers, false),
    ];
  }

  /** With no `files`, the examples are those that the model names. */
  private learned(learned: Learned, files: string[]): Child[] {
    const { log_likelihood, converged, examples, parameters, edits } = learned;
    if (log_likelihood === null) return [note("No weights could be fitted.")];
    const write = this.session.applier(edits);
    const count = examples === 1 ? "1 example" : `${examples} examples`;
    const source = files.length > 0 ? `${count} in ${files.join(", ")}` : count;
    const row = ({ atom, key, line, value, text, fitted }: Parameter): Child[] => {
      const bindings = Object.entries(key).map((binding) => binding.join(" = "));
      const place = element("span", "muted", ` ${[`line ${line}`, ...bindings].join(", ")}`);
      return [
        element("span", "", element("span", "code", atom), place),
        fitted ? bar(value) : element("span", "muted", "no example bears on it"),
        element("span", fitted && converged ? "number" : "number inexact", text),
      ];
    };
    return [
      element("p", "", `Fitted to ${source}, with log-likelihood ${log_likelihood.toFixed(2)}.`),
      !converged && note("A limit ended the search, so better weights may exist."),
      table(parameters, row),
      edits.length > 0 && button("fix", "Write the weights into the model", () => attempt(write)),
    ];
  }
}

const dialectNames: Record<string, string> = { problog: "ProbLog", probalog: "Probalog" };

const nothingToChoose: Partial<Record<Task, string>> = {
  mpe: "No observation or query reaches a probability.",
  map: "There is no query yet.",
  decide: "There is no decision, such as `?::umbrella.`, that bears on a `utility`.",
};

function note(text: string, ...more: Child[]): HTMLElement {
  return element("p", "muted", ...prose(text), ...more);
}

function table<Item>(items: Item[], cells: (item: Item) => Child[]): Child {
  const list = element("ul", "rows");
  const grow = (shown: number): void => {
    const next = items.slice(shown, shown + rowsAtOnce);
    list.append(...next.map((item) => element("li", "", ...cells(item))));
    const left = items.length - shown - next.length;
    if (left === 0) return;
    const more = button("link", `Show more of the other ${left}`, () => {
      const last = row.previousElementSibling;
      row.remove();
      grow(shown + rowsAtOnce);
      last?.nextElementSibling?.querySelector("button")?.focus();
    });
    const row = element("li", "more", more);
    list.append(row);
  };
  grow(0);
  return items.length > 0 && list;
}
