// The page's data, and the view: what the reader has chosen, which lives in the address.
const byId = (id) => document.getElementById(id);

function unpacked(id) {
  const characters = atob(byId(id).textContent);
  const bytes = new Uint8Array(characters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = characters.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

// Users' text only ever enters the page as text nodes.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

const data = JSON.parse(await unpacked("data"));
const runs = new Map((data.runs ?? []).map((run) => [run.name, run]));
const renderers = [];
let view = {};

const measureNumber = () => Math.max(0, data.measures.findIndex((each) => each.name === view.measure));
const measure = () => data.measures[measureNumber()];
const signed = (value) => (value > 0 ? "+" : "") + value.toFixed(4);

// Call `render` at the start, and whenever one of these parts of the view changes.
function follows(parts, render) {
  renderers.push({ parts, render, shown: null });
}

function refresh() {
  for (const each of renderers) {
    const wanted = JSON.stringify(each.parts.map((part) => view[part]));
    if (wanted !== each.shown) each.render();
    each.shown = wanted;
  }
}

// Each choice is a step that Back undoes, unless it `amends` the last, as typing does.
function choose(changes, amends = false) {
  view = { ...view, ...changes };
  refresh();
  const parts = Object.entries(view).filter(([, value]) => value);
  history[amends ? "replaceState" : "pushState"](null, "", `#${new URLSearchParams(parts)}`);
}

function readAddress() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  refresh();
}

async function start() {
  document.head.append(element("script", "", await unpacked("plotly")));
  addEventListener("hashchange", readAddress);
  readAddress();
  document.body.ariaBusy = "false";
}

byId("measure").append(...data.measures.map((each) => new Option(each.name)));
byId("measure").onchange = (event) => choose({ measure: event.target.value });
follows(["measure"], () => {
  byId("measure").selectedIndex = measureNumber();
  byId("meaning").textContent = measure().meaning;
});
