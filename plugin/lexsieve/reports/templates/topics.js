// The list of queries, with its menus.
const FIRST_ROWS = 500;
const candidates = data.runs.filter((run) => run.name !== run.baseline);
const FILTERS = new Map([
  ["all", () => true],
  ["worse", (row) => row.gain < 0],
  ["better", (row) => row.gain > 0],
  ["no-hits", (row) => row.hits === 0],
]);
const collator = new Intl.Collator("en", { numeric: true });

const chosenRun = () => candidates.find((run) => run.name === view.run) ?? candidates.find((run) => run.name === data.choice) ?? candidates.find((run) => !run.isControl) ?? candidates[0];
const chosenFilter = () => (FILTERS.has(view.show) ? view.show : "all");
const sorting = () => ({ key: view.sort?.replace(/^-/, "") || "gain", sign: view.sort?.startsWith("-") ? -1 : 1 });
let listed = [];

function topicRows() {
  const run = chosenRun();
  const wanted = (view.find ?? "").toLowerCase().split(/\s+/);
  const { key, sign } = sorting();
  const order = (a, b) => (typeof a === "string" ? collator.compare(a, b) : a - b);
  return data.topics
    .map((topic, number) => {
      const [before, after] = [runs.get(run.baseline), run].map((each) => valueOf(each, number));
      const gain = (after - before) * measure().direction;
      return { number, topic, query: queryOf(run, number), asked: data.traffic?.[number], hits: run.hits[number], before, after, gain };
    })
    .filter(FILTERS.get(chosenFilter()))
    .filter((row) => wanted.every((word) => `${row.topic} ${row.query}`.toLowerCase().includes(word)))
    .sort((a, b) => sign * order(a[key], b[key]) || b.asked - a.asked);
}

// Until the reader chooses a query, it is the first that is listed.
function chosenNumber() {
  const number = data.topics.indexOf(view.topic);
  return number >= 0 ? number : listed[0]?.number;
}

function heading(key, label, className = "") {
  const button = element("button", "", label);
  const { key: sortedBy, sign } = sorting();
  button.id = `sort-${key}`;
  button.onclick = () => {
    choose({ sort: sortedBy === key && sign > 0 ? `-${key}` : key });
    byId(button.id).focus();
  };
  const cell = element("th", className, button);
  if (sortedBy === key) cell.ariaSort = sign > 0 ? "ascending" : "descending";
  return cell;
}

function topicLine(row) {
  const isScored = row.before !== null && row.after !== null;
  const line = element(
    "tr",
    "",
    element("td", "name", element("button", "", row.topic)),
    element("td", "text", row.query),
    ...(data.traffic ? [element("td", "", row.asked.toLocaleString("en"))] : []),
    element("td", "optional", row.before?.toFixed(4) ?? "–"),
    element("td", "optional", row.after?.toFixed(4) ?? "–"),
    element("td", gainClass(row.gain), isScored ? signed(row.after - row.before) : "–"),
  );
  line.dataset.number = row.number;
  line.onclick = () => choose({ topic: row.topic });
  return line;
}

function showTopics() {
  const run = chosenRun();
  [byId("run").selectedIndex, byId("show").value] = [candidates.indexOf(run), chosenFilter()];
  byId("find").value = view.find ?? "";
  listed = topicRows();
  const rows = view.all ? listed : listed.slice(0, FIRST_ROWS);
  const [shown, matching, all] = [rows, listed, data.topics].map((each) => each.length.toLocaleString("en"));
  byId("count").textContent = `${matching} of the ${all} queries match${rows.length < listed.length ? `, and the first ${shown} are listed` : ""}.`;
  byId("more").hidden = rows.length === listed.length;
  document.querySelector("#topics thead tr").replaceChildren(
    heading("topic", "topic", "name"),
    heading("query", "query", "text"),
    ...(data.traffic ? [heading("asked", "times asked")] : []),
    heading("before", run.baseline, "optional"),
    heading("after", run.name, "optional"),
    heading("gain", `change in ${measure().name}`),
  );
  const body = element("tbody", "");
  for (const row of rows) body.append(topicLine(row));
  document.querySelector("#topics tbody").replaceWith(body);
}

function showChosen() {
  document.querySelector("#topics .chosen")?.classList.remove("chosen");
  document.querySelector(`#topics [data-number="${chosenNumber()}"]`)?.classList.add("chosen");
  if (chosenNumber() === undefined) byId("detail").replaceChildren();
  else showDetail(chosenRun(), chosenNumber());
}

byId("run").append(...candidates.map((run) => new Option(run.name)));
byId("run").onchange = (event) => choose({ run: candidates[event.target.selectedIndex].name });
byId("show").onchange = (event) => choose({ show: event.target.value });
byId("find").oninput = (event) => choose({ find: event.target.value }, Boolean(view.find));
byId("more").onclick = () => choose({ all: "yes" });
const LIST_PARTS = ["measure", "run", "show", "find", "sort", "all"];
follows(LIST_PARTS, showTopics);
follows([...LIST_PARTS, "topic"], showChosen);
