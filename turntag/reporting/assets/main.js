// The tabs. Each is built once, as a `node` and a `show(values)` that follows the address.

const BUILDERS = new Map(
  [
    ["overview", overviewView],
    ["dialogues", dialoguesView],
    ["actions", actions && actionsView],
    ["speakers", speakersView],
    ["scores", scoredTasks.length && scoresView],
    ["terms", termsView],
  ].filter(([, builder]) => builder),
);

const built = new Map();
const main = document.querySelector("main");
const tabs = [...BUILDERS.keys()].map((name) => h("a", { href: `#${name}` }, capital(name)));

function route() {
  notePlace();
  const { tab: asked, values } = readAddress();
  const name = BUILDERS.has(asked) ? asked : "overview";
  if (!built.has(name)) built.set(name, BUILDERS.get(name)());
  const { node, show } = built.get(name);
  if (!node.isConnected) {
    put(main, node);
    scrollTo(0, 0);
  }
  for (const tab of tabs) tab.ariaCurrent = tab.hash === `#${name}` ? "page" : null;
  show?.(values);
  returnToPlace();
}

put(document.querySelector("nav"), tabs);
addEventListener("hashchange", route);
route();
