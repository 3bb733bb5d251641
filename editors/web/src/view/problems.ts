import type { Problem, Remark } from "../analysis/protocol";
import type { Session } from "../session";
import { attempt, button, element, prose } from "./dom";

const mostProblems = 50;
const mostRemarks = 5;

/** The errors and warnings of all the files, with their fixes. Hints show only in the text. */
export function problemList(problems: Problem[], session: Session): HTMLElement[] {
  const remark = ({ location, message }: Remark): (Node | string)[] => {
    const file = location.uri === session.files.active ? "" : `${location.uri} `;
    const place = `${file}line ${location.range.start.line + 1}`;
    return [button("link", place, () => session.files.reveal(location)), " ", ...prose(message)];
  };
  const item = (problem: Problem): HTMLElement => {
    const related = problem.related.slice(0, mostRemarks);
    const fixes = problem.fixes.slice(0, mostRemarks).map(({ title, edits }) => {
      const apply = session.applier(edits);
      return button("fix", element("span", "", ...prose(title)), () => {
        attempt(apply);
        session.files.view.focus();
      });
    });
    return element(
      "li",
      problem.severity,
      element("p", "", element("strong", "", problem.severity), " ", ...remark(problem)),
      ...related.map((it) => element("p", "muted", ...remark(it))),
      ...fixes,
    );
  };
  const grave = problems.filter(({ severity }) => severity !== "hint");
  const items = grave.slice(0, mostProblems).map(item);
  if (grave.length > items.length)
    items.push(element("li", "muted", `and ${grave.length - items.length} more`));
  return items;
}
