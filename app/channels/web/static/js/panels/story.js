// A run's records as the few plain sentences that say how its answer came about.

import { isNamed, language, named, t } from "../language/words.js";

const listed = (items) => new Intl.ListFormat(language()).format(new Set(items));

/** `{ title, sentences }` for each stage: the question, each specialist's task, and the answer. */
export function story(entries, answer) {
  const of = (type) => entries.filter((entry) => entry.type === type && entry.payload);
  const tasks = of("task").map((task) => taskStage(task, workOf(task, entries)));
  const hidden = entries.some(({ payload }) => payload === null);
  const opening = [
    ...of("request").map(({ payload }) => t("youAsked", payload)),
    of("recall").length > 0 && t("usedEarlier"),
    tasks.length ? t("handedTo", { agents: listed(tasks.map(({ title }) => title)) }) : !hidden && t("noSpecialist"),
  ];
  const stages = [
    { title: named("entry", "request"), sentences: opening },
    ...tasks,
    { title: named("entry", "answer"), sentences: hidden ? [t("withheld")] : closing(answer, of("rejection")) },
  ];
  return stages
    .map(({ title, sentences }) => ({ title, sentences: [...new Set(sentences.filter(Boolean))] }))
    .filter(({ sentences }) => sentences.length);
}

/** The records that descend from a task by their first parent, short of any later task. */
function workOf(task, entries) {
  const own = new Set([task.n]);
  const belongs = ({ n, type, parents, payload }) => payload && type !== "task" && own.has(parents[0]) && own.add(n);
  return entries.filter(belongs);
}

function taskStage({ author }, work) {
  const payloads = (type) => work.filter((entry) => entry.type === type).map(({ payload }) => payload);
  const sources = (kind) => payloads("evidence").flatMap((one) => (one.kind === kind ? one : []));
  const tools = payloads("tool_call").map(({ tool }) => tool);
  const documents = sources("document").map(({ source }) => source);
  const sentences = [
    ...tools.map((tool) => isNamed("deed", tool) && named("deed", tool)),
    tools.some((tool) => !isNamed("deed", tool) && !["report", "decline"].includes(tool)) && t("usedSystem"),
    documents.length > 0 && t("readPassages", { sources: listed(documents) }),
    ...sources("query").map(({ caption }) => caption && t("queried", caption)),
    payloads("proposal").length > 0 && t("proposed"),
    ...payloads("report").map(({ ending }) => isNamed("ending", ending) && named("ending", ending)),
  ];
  return { title: named("agent", author), sentences };
}

function closing(answer, rejections) {
  const count = (status) => answer?.findings.filter((finding) => finding.status === status).length ?? 0;
  const [verified, inferred] = [count("verified"), count("inferred")];
  return [
    verified === 1 ? t("oneChecked") : verified > 1 && t("manyChecked", { count: verified }),
    inferred === 1 ? t("oneInferred") : inferred > 1 && t("manyInferred", { count: inferred }),
    rejections.some(({ payload }) => payload.statement) && t("someRejected"),
    answer?.escalations.length > 0 && t("passedOn"),
  ];
}
