// One query: why it changed under the chosen run, and how every variant fares on it.
const queryOf = (run, number) => (run.queries ?? data.queries)[number];
const valueOf = (run, number) => run.values[measureNumber()][number];
const rankOf = (run, number, doc) => new Map(run.ranks[number]).get(doc);
const placeText = (rank) => (rank ? `rank ${rank}` : "not retrieved");
const quoted = (words) => words.map((word) => `“${word}”`).join(", ");
const gainClass = (gain) => (gain < 0 ? "worse" : gain > 0 ? "better" : "");
const queryWordsIn = (number, doc) => new Map(data.matches[number]).get(doc) ?? [];

function scrolling(label, ...rows) {
  const region = element("div", "wide", element("table", "", ...rows));
  return Object.assign(region, { role: "region", ariaLabel: label, tabIndex: 0 });
}

function ranking(run, number, moved) {
  const lines = (run.tops[number] ?? []).map(([doc, grade], place) => {
    const judged = grade === null ? "unjudged" : `${grade >= data.minGrade ? "" : "not "}relevant${grade ? ` (${grade})` : ""}`;
    const judgement = data.judged ? judged : grade === null ? "new" : "";
    const kind = grade === null ? "unjudged" : grade >= data.minGrade ? "relevant" : "";
    const cells = [element("td", "", place + 1), element("td", "name", doc), element("td", "text", titles.get(doc) ?? ""), element("td", "", judgement)];
    return element("tr", `${kind} ${doc === moved ? "best" : ""}`, ...cells);
  });
  const body = lines.length ? scrolling(`Top ten of ${run.name}`, ...lines) : element("p", "note", "No hits.");
  return element("div", "ranking", element("h3", "", `Top ten of ${run.name}`), body);
}

function cause(run, number, doc, fell) {
  if (!run.markedAs) return "This run does not record which words it indexed. The rankings below show which documents changed places with it.";
  if (!marks.get(run.markedAs)?.has(doc)) return "";
  const words = queryWordsIn(number, doc);
  const dropped = droppedWords(run, doc, words);
  const part = texts.get(doc).endsWith("…") ? "the part of it that is shown below" : "it";
  if (dropped.length) return `${run.name} drops ${quoted(dropped)} from ${part}, which the query would have matched${fell ? "" : ", but other documents lose more"}.`;
  const how = `${run.name} keeps all of the query's words that are in ${part} (${quoted(words.map(([word]) => word))}), so the move comes from`;
  const isWeighted = marks.get(run.markedAs).get(doc)[1];
  if (!words.length) return `None of the query's words is in ${part}, apart from the commonest.`;
  return `${how} ${isWeighted ? "the weights that those words get here, against those of the documents in the top ten below" : "how often they are counted here, and from what other documents lost or gained"}.`;
}

function story(run, number, doc) {
  const baseline = runs.get(run.baseline);
  if (!doc) return [element("p", "", `No ${data.judged ? "relevant document" : "document of the baseline's top ten"} moved.`)];
  const [before, after] = [baseline, run].map((each) => rankOf(each, number, doc));
  const fell = (after ?? Infinity) > (before ?? Infinity);
  const move = `${data.judged ? "Relevant document" : "Document"} ${doc} ${fell ? "fell" : "rose"}: ${placeText(before)} in ${baseline.name}, ${placeText(after)} in ${run.name}.`;
  const why = element("p", "why", element("b", "", move), " ", cause(run, number, doc, fell));
  if (!texts.has(doc)) return [why];
  const pieces = piecesOf(run, doc);
  const struck = pieces.some((piece) => piece.isDropped) ? `, and the words that ${run.name} dropped are struck out` : "";
  const weighed = pieces.some((piece) => piece.weight) ? " The figure after a word is its weight: what a query gains by having it." : "";
  const text = element("div", "document", ...marked(pieces, queryWordsIn(number, doc)));
  Object.assign(text, { role: "region", ariaLabel: "The document", tabIndex: 0 });
  return [why, text, element("p", "note", `The query's words are marked${struck}.${weighed}`)];
}

function allVariants(chosen, number, doc) {
  const hasWords = texts.has(doc) && marks.size > 0;
  const shown = [...runs.values()].filter((run) => run === chosen || (run.group === chosen.group && !run.isControl));
  const lines = shown.map((run) => {
    const [value, before] = [run, runs.get(run.baseline)].map((each) => valueOf(each, number));
    const change = run.name === run.baseline || value === null ? "" : signed(value - before);
    const cells = [element("td", "name", run.name), element("td", "", value?.toFixed(4) ?? "–"), element("td", gainClass((value - before) * measure().direction), change), element("td", "", run.hits[number])];
    if (doc) cells.push(element("td", "", rankOf(run, number, doc) ?? "not retrieved"));
    if (hasWords) cells.push(element("td", "text", droppedWords(run, doc, queryWordsIn(number, doc)).join(", ")));
    return element("tr", run === chosen ? "chosen" : "", ...cells);
  });
  const headers = ["run", measure().name, "change", "hits", ...(doc ? [`rank of ${doc}`] : []), ...(hasWords ? ["query words dropped from it"] : [])];
  const headings = headers.map((text, place) => element("th", { 0: "name", 5: "text" }[place] ?? "", text));
  const table = scrolling("Every run on this query", element("thead", "", element("tr", "", ...headings)), element("tbody", "", ...lines));
  table.id = "all-variants";
  return [element("h3", "", "Every run on this query"), table];
}

function showDetail(run, number) {
  const query = queryOf(run, number);
  const title = element("h2", "", `Topic ${data.topics[number]}${query && ": "}${query}`);
  const isCase = number in run.moved;
  const doc = run.moved[number]?.[measureNumber()];
  const explanation = isCase ? story(run, number, doc) : [element("p", "note", "To stay small, this page explains only the queries that each variant loses or harms most.")];
  const rankings = isCase ? [element("div", "pair", ranking(runs.get(run.baseline), number, doc), ranking(run, number, doc))] : [];
  byId("detail").replaceChildren(title, ...explanation, ...allVariants(run, number, doc), ...rankings);
}
