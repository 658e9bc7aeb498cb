const MEANINGS = {
  FT: "the full text",
  "FT+NP": "the full text, and its noun phrases once more",
  NP: "noun phrases",
  N: "nouns",
  JJ: "adjectives",
  RB: "adverbs",
  VB: "verbs",
};
const form = document.querySelector("form");
const statusLine = document.getElementById("status");

function element(name, ...children) {
  const node = document.createElement(name);
  node.append(...children);
  return node;
}

function note(text) {
  const node = element("p", text);
  node.className = "note";
  return node;
}

async function ask(path, content) {
  const options = content && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(content) };
  // A page that was opened with a password in its address may not fetch by that address.
  const reply = await fetch(new URL(path, location.origin + location.pathname), options);
  if (reply.ok) return reply.json();
  throw new Error(reply.status === 413 ? await reply.text() : (await reply.json()).detail);
}

function descriptorRow(result) {
  const name = [result.notation, result.label].filter(Boolean).join(" ");
  const reasons = result.evidence.map((phrase) => element("mark", phrase));
  if (result.similar.length) reasons.push(element("small", `Similar documents have it: ${result.similar.join(", ")}`));
  return element("tr", element("td", name), element("td", result.score.toFixed(2)), element("td", ...reasons));
}

async function descriptorSection(project, text, title) {
  const path = `v1/projects/${encodeURIComponent(project)}/suggest-batch`;
  const [{ results }] = await ask(path, { documents: [{ text, metadata: { title } }] });
  const header = element("tr", ...["Descriptor", "Score", "Why"].map((name) => element("th", name)));
  const table = element("table", element("thead", header), element("tbody", ...results.map(descriptorRow)));
  return element("section", element("h2", `Descriptors from ${project}`), results.length ? table : note("The model knows none of these words."));
}

function wordElement(word, heaviest) {
  const node = element(word.kept ? "span" : "del", word.text);
  if (heaviest && word.weight) {
    node.className = "weighted";
    node.dataset.weight = word.weight.toFixed(1);
    node.style.setProperty("--share", word.kept ? word.weight / heaviest : 0);
  }
  return node;
}

function variantSection({ variant, is_weighted, words }, whole) {
  const heaviest = is_weighted ? words.reduce((most, word) => Math.max(most, word.weight), 0) : 0;
  const paragraph = element("p");
  paragraph.className = "words";
  let end = 0;
  for (const word of words) {
    const start = whole.indexOf(word.text, end); // a word from an entity, such as caf&eacute;, is not there
    paragraph.append(start < 0 ? " " : whole.slice(end, start), wordElement(word, heaviest));
    if (start >= 0) end = start + word.text.length;
  }
  paragraph.append(whole.slice(end));
  const meaning = is_weighted ? "learnt weights, each written after its word" : MEANINGS[variant];
  const count = `keeps ${words.filter((word) => word.kept).length} of ${words.length} words`;
  const section = element("section", element("h3", `${variant} `, element("small", [meaning, count].filter(Boolean).join("; "))), paragraph);
  section.dataset.variant = variant;
  return section;
}

async function show(text, title) {
  const [{ projects }, variants] = await Promise.all([ask("v1/projects"), ask("explain", { text, title })]);
  const tables = await Promise.all(projects.map((project) => descriptorSection(project.project_id, text, title)));
  const whole = title ? `${title}\n${text}` : text;
  document.getElementById("descriptors").replaceChildren(...tables);
  document.getElementById("variants").replaceChildren(
    element("h2", "What each variant indexes"),
    note("A word that is struck out is dropped."),
    ...variants.map((variant) => variantSection(variant, whole)),
  );
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  statusLine.textContent = "Working…";
  try {
    await show(form.elements.text.value, form.elements.title.value);
    statusLine.textContent = "";
  } catch (error) {
    statusLine.textContent = `That failed: ${error.message}`;
  }
});
