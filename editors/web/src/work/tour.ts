import taint from "../../../../examples/taint.probalog";
import citations from "../../../../examples/citations.problog";
import diary from "../../../../examples/commute.csv";
import commute from "../../../../examples/commute.problog";
import diagnosis from "../../../../examples/diagnosis.problog";
import greenhouseNetwork from "../../../../examples/greenhouse.bif";
import greenhouse from "../../../../examples/greenhouse.problog";
import links from "../../../../examples/links.csv";
import network from "../../../../examples/network.problog";
import tutor from "../../../../examples/tutor.problog";
import umbrella from "../../../../examples/umbrella.problog";

import type { Task } from "../view/results";

export interface Stop {
  title: string;
  /** What to try, with code between backticks. */
  advice: string;
  files: Record<string, string>;
  task?: Task;
}

export const tour: [Stop, ...Stop[]] = [
  {
    title: "Uncertain facts",
    advice:
      "Each fact has a probability, and the answer is exact. Change `0.9` and it follows as you type. Then point at `reach(p3, p1)` to see why it holds.",
    files: { "citations.problog": citations },
  },
  {
    title: "Evidence",
    advice:
      "What was seen moves every cause. Change `evidence(dim_lights, false)` to `true`. Or misspell a name, and take the fix.",
    files: { "diagnosis.problog": diagnosis },
  },
  {
    title: "Tables and recursion",
    advice:
      "The links are the rows of `links.csv`. The explanation tells which matter most, and how the network could fail. Drop in a table of your own.",
    files: { "network.problog": network, "links.csv": links },
  },
  {
    title: "Probalog",
    advice:
      "The second dialect is Datalog. `?` asks, and `!` observes. Move a slider under What if, and write the result into the model.",
    files: { "taint.probalog": taint },
  },
  {
    title: "Bayesian networks",
    advice:
      "A network in the BIF format loads like any file, and rules can build on it. Open its tab to see every variable answered.",
    files: { "greenhouse.problog": greenhouse, "greenhouse.bif": greenhouseNetwork },
  },
  {
    title: "Seeing and doing",
    advice:
      "Add `evidence(tutor).` and passing gets less likely. Make that `do(tutor).` and it gets more likely.",
    files: { "tutor.problog": tutor },
  },
  {
    title: "Learning",
    advice:
      "Each `t(_)` is learned from the diary in `commute.csv`. Change some of its rows, and the weights are fitted again.",
    files: { "commute.problog": commute, "commute.csv": diary },
    task: "learn",
  },
  {
    title: "Decisions",
    advice:
      "Each `?::` is a decision, and the best strategy is found for you. Make `rain` and `wind` likelier until it changes.",
    files: { "umbrella.problog": umbrella },
    task: "decide",
  },
];
