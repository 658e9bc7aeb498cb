"use strict";
// Users' text only ever enters the page as text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const titles = new Map(data.titles);
const texts = new Map(data.texts);
const runs = new Map(data.runs.map((run) => [run.name, run]));
const candidates = data.runs.filter((run) => run.name !== run.baseline);
const [runMenu, measureMenu] = ["run", "measure"].map((id) => document.getElementById(id));
const view = { sortBy: "gain", ascending: true, topic: null };

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const chosenRun = () => candidates[runMenu.selectedIndex];

function topicRows() {
  const run = chosenRun();
  const measure = measureMenu.selectedIndex;
  return data.topics
    .map((topic, number) => {
      const before = runs.get(run.baseline).values[measure][number];
      const after = run.values[measure][number];
      const gain = (after - before) * data.measures[measure].direction;
      return { number, topic, query: (run.queries ?? data.queries)[number], before, after, gain };
    })
    .filter((row) => row.before !== null);
}

function compare(a, b) {
  return typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
}

function heading(key, label, className) {
  const button = element("button", "", label);
  button.onclick = () => {
    view.ascending = view.sortBy !== key || !view.ascending;
    view.sortBy = key;
    showTopics();
  };
  const cell = element("th", className, button);
  if (view.sortBy === key) cell.ariaSort = view.ascending ? "ascending" : "descending";
  return cell;
}

function topicLine(row) {
  const change = row.after - row.before;
  const line = element(
    "tr",
    row.number === view.topic ? "chosen" : "",
    element("td", "name", row.topic),
    element("td", "text", row.query),
    element("td", "", row.before.toFixed(4)),
    element("td", "", row.after.toFixed(4)),
    element("td", row.gain < 0 ? "worse" : row.gain > 0 ? "better" : "", (change > 0 ? "+" : "") + change.toFixed(4)),
  );
  line.tabIndex = 0;
  line.onclick = () => {
    document.querySelector("#topics .chosen")?.classList.remove("chosen");
    line.classList.add("chosen");
    view.topic = row.number;
    showDetail();
  };
  line.onkeydown = (event) => event.key === "Enter" && line.click();
  return line;
}

function showTopics() {
  const run = chosenRun();
  const sign = view.ascending ? 1 : -1;
  const rows = topicRows().sort((a, b) => sign * compare(a[view.sortBy], b[view.sortBy]));
  view.topic ??= rows[0]?.number ?? 0;
  document.querySelector("#topics thead tr").replaceChildren(
    heading("topic", "topic", "name"),
    heading("query", "query", "text"),
    heading("before", run.baseline, ""),
    heading("after", run.name, ""),
    heading("gain", "change", ""),
  );
  document.querySelector("#topics tbody").replaceChildren(...rows.map(topicLine));
  showDetail();
}

function ranking(run) {
  const lines = (run.tops[view.topic] ?? []).map(([doc, grade], place) => {
    const judged = grade === null ? "unjudged" : `${grade >= data.min_grade ? "" : "not "}relevant${grade ? ` (${grade})` : ""}`;
    const judgement = data.judged ? judged : grade === null ? "new" : "";
    return element(
      "tr",
      grade === null ? "unjudged" : grade >= data.min_grade ? "relevant" : "",
      element("td", "", place + 1),
      element("td", "name", doc),
      element("td", "text", titles.get(doc) ?? ""),
      element("td", "", judgement),
    );
  });
  const body = lines.length ? element("table", "", ...lines) : element("p", "note", "No hits.");
  return element("div", "ranking wide", element("h3", "", run.name), body);
}

function withMarks(text, words) {
  return text.split(/([\p{L}\p{N}]+)/u).map((piece) => (words.has(piece.toLowerCase()) ? element("mark", "", piece) : piece));
}

function weightedWord(piece, tenths, heaviest, isDropped) {
  const word = element(isDropped ? "del" : "span", "weighted", ...piece);
  word.dataset.weight = (tenths / 10).toFixed(1);
  word.style.setProperty("--share", tenths / heaviest);
  return word;
}

function documentText(run, doc) {
  const words = new Set(new Map(data.matches[view.topic]).get(doc));
  const characters = Array.from(texts.get(doc));
  const [cuts, tenths, dropped] = new Map(run.weights).get(doc) ?? [];
  const lengths = cuts ?? new Map(run.dropped).get(doc) ?? [characters.length];
  const [heaviest, isDropped] = [Math.max(1, ...(tenths ?? [])), new Set(dropped)];
  const pieces = lengths.map((length, place) => {
    const piece = withMarks(characters.splice(0, length).join(""), words);
    if (place % 2 === 0) return element("span", "", ...piece);
    const word = (place - 1) / 2;
    return tenths ? weightedWord(piece, tenths[word], heaviest, isDropped.has(word)) : element("del", "", ...piece);
  });
  const struck = lengths.length > 1 ? `, and the words that ${run.name} dropped are struck out` : "";
  const weighed = tenths ? " The figure after a word is its weight: what a query gains by having it." : "";
  return [element("p", "document", ...pieces, characters.join("")), element("p", "note", `The query's words are marked${struck}.${weighed}`)];
}

function movedDocument(run) {
  const [doc, before, after] = run.moves[view.topic];
  if (doc === null) return [element("p", "note", "No relevant document moved.")];
  const place = (rank) => (rank === null ? "not retrieved" : `rank ${rank}`);
  const story = `${data.judged ? "Relevant document" : "Document"} ${doc}: ${place(before)} in ${run.baseline}, ${place(after)} in ${run.name}`;
  return [element("h3", "", story), ...(texts.has(doc) ? documentText(run, doc) : [])];
}

function showDetail() {
  const run = chosenRun();
  const query = (run.queries ?? data.queries)[view.topic];
  const parts =
    view.topic in run.moves
      ? [element("div", "pair", ranking(runs.get(run.baseline)), ranking(run)), ...movedDocument(run)]
      : [element("p", "note", "To stay small, this page holds the rankings of each run's worst topics only.")];
  const title = element("h2", "", `Topic ${data.topics[view.topic]}${query && ": "}${query}`);
  document.getElementById("detail").replaceChildren(title, ...parts);
}

runMenu.append(...candidates.map((run) => element("option", "", run.name)));
measureMenu.append(...data.measures.map((measure) => element("option", "", measure.name)));
runMenu.onchange = measureMenu.onchange = () => {
  view.topic = null;
  showTopics();
};
showTopics();
