// A document's text, as a variant indexes it.
const titles = new Map(data.titles);
const texts = new Map(data.texts);
const marks = new Map(data.marks.map(([run, own]) => [run, new Map(own)]));
const WORDS = /([\p{L}\p{N}]+)/u;

// Cut the characters from `start` to `end` into pieces, each with its fate in the run.
function piecesOf(run, doc, start = 0, end = Infinity) {
  const characters = Array.from(texts.get(doc));
  const [lengths, tenths, dropped] = marks.get(run.markedAs)?.get(doc) ?? [[]];
  const isDropped = new Set(dropped);
  let offset = 0;
  const pieces = [...lengths, characters.length].map((length, place) => {
    const text = characters.slice(Math.max(offset, start), Math.min((offset += length), end)).join("");
    const word = (place - 1) / 2;
    const isMarked = place % 2 === 1 && place < lengths.length;
    if (!isMarked) return { text };
    return tenths ? { text, weight: tenths[word] / 10, isDropped: isDropped.has(word) } : { text, isDropped: true };
  });
  return pieces.filter((piece) => piece.text);
}

function marked(pieces, queryWords = []) {
  const forms = new Set(queryWords.flat());
  const heaviest = Math.max(0.1, ...pieces.map((piece) => piece.weight ?? 0));
  return pieces.map(({ text, weight, isDropped }) => {
    const parts = text.split(WORDS).map((part) => (forms.has(part.toLowerCase()) ? element("mark", "", part) : part));
    const node = element(isDropped ? "del" : "span", weight === undefined ? "" : "weighted", ...parts);
    if (weight !== undefined) {
      node.dataset.weight = weight.toFixed(1);
      node.style.setProperty("--share", weight / heaviest);
    }
    return node;
  });
}

// List those of the query's words that the document has, and the run drops in all their forms.
function droppedWords(run, doc, queryWords) {
  const kept = piecesOf(run, doc).filter((piece) => !piece.isDropped);
  const keptWords = new Set(kept.flatMap((piece) => piece.text.toLowerCase().split(WORDS)));
  return queryWords.filter((forms) => !forms.some((word) => keptWords.has(word))).map(([word]) => word);
}

if (data.sample) {
  byId("about-examples").hidden = false;
  for (const example of document.querySelectorAll(".example")) {
    const run = data.runs.find((each) => each.variant === example.dataset.variant);
    example.append(...marked(piecesOf(run, ...data.sample)));
  }
}
