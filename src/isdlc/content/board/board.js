"use strict";
// Everyone's text enters the page as text nodes. The one exception is an artifact, which the server has rendered.

const COLUMNS = { raw: "Raw", partial: "Partly analyzed", analyzed: "Analyzed", building: "Building", done: "Done" };
const ERRANDS = { approval: "Approve", breaker: "Stuck", stale: "Stale", merge: "Merge" };
const STATES = { working: "in progress", blocked: "gate refused", waiting: "waiting on you" };
const CHANGES = { A: "added", D: "deleted" };
const PAGE = 40;
const POLL_MILLISECONDS = 250;
const isLive = document.documentElement.dataset.source === "live";
const [view, search] = ["view", "search"].map((id) => document.getElementById(id));
const state = { board: null, item: null, versions: {}, filters: {}, shown: {}, opened: new Map(), cameFrom: "" };

function el(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(2).filter((child) => child || child === 0));
  return node;
}

const link = (key) => `#item=${encodeURIComponent(key)}`;
const wantedKey = () => new URLSearchParams(location.hash.slice(1)).get("item");
const panel = (title, content, kind = "") => el(`section.panel.${kind}`, {}, el("h2", {}, title), content);
const bullets = (texts) => el("ul", {}, texts.map((text) => el("li", {}, text)));
const table = (heads, rows) => el("table", {}, el("tr", {}, heads.map((head) => el("th", {}, head))), rows);

function command(text) {
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(text);
    target.textContent = "Copied";
  };
  return el("span.command", {}, el("code", {}, text), el("button", { type: "button", onclick: copy }, "Copy"));
}

function errands(list, titles) {
  const row = ({ key, kind, reason, command: text }) =>
    el("div.errand", {}, el("span.tag.warn", {}, ERRANDS[kind]), titles && el("a", { href: link(key) }, titles.get(key)),
      el("span.quiet", {}, reason), command(text));
  const more = list.length > PAGE && el("p.quiet", {}, `and ${list.length - PAGE} more`);
  return list.length > 0 && el("section.errands", {}, el("h2", {}, "Waiting on you"), list.slice(0, PAGE).map(row), more);
}

function tags(card, ...extra) {
  const priority = card.priority && el(`span.tag.${card.priority === "high" ? "bad" : ""}`, {}, card.priority);
  const labels = [card.project, ...(card.labels ?? [])].map((label) => label && el("span.tag", {}, label));
  return el("div.tags", {}, card.number && el("span", {}, card.number), extra, priority, labels);
}

function cardNode(card) {
  const { build } = card;
  const segment = (_, n) => el(`i.${n < build.at ? "passed" : n === build.at ? build.state : ""}`);
  const progress = build && [
    el("div.meter", {}, Array.from({ length: build.of }, segment)),
    el(`small.${build.state}`, {}, `${build.phase}: ${STATES[build.state]}`),
  ];
  return el("a.card", { href: link(card.key), id: `card-${card.key}` }, el("span.title", {}, card.title), progress, tags(card));
}

function matching(cards) {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = Object.entries(state.filters).filter(([, value]) => value);
  return cards.filter((card) => {
    card.text ??= [card.title, card.key, card.number, card.labels].join(" ").toLowerCase();
    return words.every((word) => card.text.includes(word)) && chosen.every(([key, value]) => [card[key]].flat().includes(value));
  });
}

function boardView({ cards, waiting, problems }) {
  const trouble = problems.length > 0 && panel("Could not be read", bullets(problems), "alert");
  if (!cards.length) {
    return [trouble, el("div.empty", {}, el("h1", {}, "Nothing here yet"),
      el("p.quiet", {}, "Add an idea, and it appears at once."), command('isdlc add "Your idea"'))];
  }
  const found = matching(cards);
  const column = ([status, title]) => {
    const own = found.filter((card) => card.status === status);
    const shown = state.shown[status] ?? PAGE;
    const showMore = () => { state.shown[status] = shown + 5 * PAGE; render(); };
    return el(`section.${status}`, {}, el("h2", {}, title, el("span.count", {}, own.length)),
      own.slice(0, shown).map(cardNode), !own.length && el("div.none", {}, "None"),
      own.length > shown && el("button.more", { type: "button", onclick: showMore }, `${own.length - shown} more`));
  };
  const titles = new Map(cards.map((card) => [card.key, card.title]));
  return [trouble, errands(waiting, titles), el("div.columns", {}, Object.entries(COLUMNS).map(column))];
}

function timeline(phases) {
  const duration = (seconds) => (seconds < 90 ? `${seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`);
  const clock = (when) => new Date(when).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hour12: false });
  const step = (phase) => {
    const spent = [phase.seconds && duration(+phase.seconds), phase.usd && `$${(+phase.usd).toFixed(2)}`].filter(Boolean).join(" · ");
    const lines = [STATES[phase.state], spent, phase.turns > 1 && `${phase.turns} tries`, phase.when && clock(phase.when)];
    return el(`li.${phase.state}`, {}, el("b", {}, phase.title), lines.map((line) => line && el("span", {}, line)));
  };
  return el("ol.timeline", {}, phases.map(step));
}

function criteria(traces) {
  const seen = (proof, key, kind) =>
    el(`td.mark.${proof[key] ? kind : "quiet"}`, {}, !proof[key] ? "○ not seen" : proof.by_exit_code ? "◐ exit code only" : "● seen");
  const rows = ({ id, text, tests }) => (tests.length ? tests : [{}]).map((proof, n) =>
    el("tr", {}, el("td", {}, !n && [el("b", {}, `${id} `), text], el("div.quiet", {}, proof.test ? el("code", {}, proof.test) : "No test yet")),
      seen(proof, "red", "bad"), seen(proof, "green", "good")));
  return table(["Criterion and test", "Red", "Green"], traces.map(rows));
}

function files({ files: list, built, status }) {
  const row = ({ path, planned, change }) => el("tr", {}, el("td", {}, el("code", {}, path)),
    el(`td.mark.${planned ? "" : "warn"}`, {}, planned ? "planned" : "not planned"),
    built && el(`td.mark.${change ? "" : status === "done" ? "warn" : "quiet"}`, {}, change ? CHANGES[change] ?? "changed" : "untouched"));
  return table(["File", "Plan", ...(built ? ["Diff"] : [])], list.map(row));
}

function artifact({ name, html }, index) {
  const key = `${state.item.key}/${name}`;
  const remember = ({ target }) => state.opened.set(key, target.open);
  const open = state.opened.get(key) ?? (index === 0 && !state.item.criteria?.length);
  return el("details", { open, ontoggle: remember }, el("summary", { id: `file-${name}` }, name), el("div.artifact", { innerHTML: html }));
}

function itemView(item) {
  const when = (list, make) => list?.length > 0 && make(list);
  const needed = (card) => [el("a", { href: link(card.key) }, card.title), el("span.quiet", {}, ` ${COLUMNS[card.status].toLowerCase()}`)];
  return el("article.item", {}, el("a", { href: "#" }, "← Board"), el("h1", {}, item.title),
    tags(item, el("span.tag", {}, COLUMNS[item.status]), item.branch && el("code", {}, item.branch)),
    errands(item.waiting),
    when(item.blockers, (list) => panel("What blocks it", bullets(list.map((b) => [b.message, el("div.quiet", {}, b.fix)])), "alert")),
    when(item.waivers, (list) => panel("Waivers", bullets(list), "alert")),
    when(item.attention, (list) => panel("Needs your attention", bullets(list))),
    when(item.phases, (list) => panel("Phases", timeline(list))),
    when(item.criteria, (list) => panel("Proof", criteria(list))),
    when(item.files, () => panel("Files", files(item))),
    when(item.needs, (list) => panel("Depends on", bullets(list.map(needed)))),
    when(item.artifacts, (list) => panel("Artifacts", list.map(artifact))));
}

function renderFilters() {
  const names = { project: "Any project", priority: "Any priority", labels: "Any label" };
  const select = ([key, any]) => {
    const values = [...new Set(state.board.cards.flatMap((card) => card[key] ?? []))].sort();
    const choose = ({ target }) => { state.filters[key] = target.value; location.hash = ""; render(); };
    const options = values.map((value) => el("option", { value, selected: value === state.filters[key] }, value));
    return values.length > 0 && el("select", { onchange: choose, ariaLabel: any }, el("option", { value: "" }, any), options);
  };
  document.getElementById("filters").replaceChildren(...Object.entries(names).map(select).filter(Boolean));
}

function render() {
  const key = wantedKey();
  if (!state.board || (key && state.item?.key !== key)) return;
  const focused = document.activeElement.id || (!key && `card-${state.cameFrom}`);
  document.title = `${key ? state.item.title : state.board.name} · isdlc`;
  document.getElementById("name").textContent = state.board.name;
  const missing = el("div.empty", {}, el("h1", {}, "No such item"), el("a", { href: "#" }, "Back to the board"));
  view.replaceChildren(...[key ? (state.item.missing ? missing : itemView(state.item)) : boardView(state.board)].flat().filter(Boolean));
  document.getElementById(focused)?.focus({ preventScroll: Boolean(key) || !state.cameFrom });
  state.cameFrom = key ?? "";
}

// The document, or null if we have it already.
async function load(key) {
  if (!isLive) {
    const number = key ? state.board.cards.findIndex((card) => card.key === key) : "all";
    if (number === -1) return { key, missing: true, title: "Not found" };
    if (!key && state.board) return null;
    return new Promise((resolve) => {
      window.received = resolve;
      document.head.append(el("script", { src: `board-data/${number}.js` }));
    });
  }
  const have = !key || state.item?.key === key ? state.versions[key ? "item" : "board"] : "";
  const response = await fetch(`data?${new URLSearchParams({ item: key ?? "", have: have ?? "" })}`);
  if (response.status === 404) return state.item?.key === key && state.item.missing ? null : { key, missing: true, title: "Not found" };
  if (response.status === 204) return null;
  const received = await response.json();
  state.versions[key ? "item" : "board"] = response.headers.get("X-Version");
  return received;
}

async function refresh() {
  const key = wantedKey();
  const board = key && state.board ? null : await load(null);
  if (board) {
    state.board = board;
    renderFilters();
  }
  const item = key && (await load(key));
  state.item = item || state.item;
  if (board || item) render();
}

async function poll() {
  const failed = await refresh().then(() => false, () => true);
  document.getElementById("offline").hidden = !failed;
  if (isLive) setTimeout(poll, document.hidden ? 2000 : POLL_MILLISECONDS);
}

function move(down, across) {
  const columns = [...view.querySelectorAll(".columns > section")].map((column) => [...column.querySelectorAll(".card")]).filter((cards) => cards.length);
  const from = columns.findIndex((cards) => cards.includes(document.activeElement));
  const cards = columns[from < 0 ? 0 : from + across];
  const row = from < 0 ? 0 : columns[from].indexOf(document.activeElement) + down;
  cards?.[Math.max(0, Math.min(row, cards.length - 1))].focus();
}

const MOVES = { j: [1, 0], k: [-1, 0], h: [0, -1], l: [0, 1], ArrowDown: [1, 0], ArrowUp: [-1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input, select");
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape" && wantedKey()) location.hash = "";
  else if (event.key === "/" && !typing) search.focus();
  else if (MOVES[event.key] && !wantedKey() && (!typing || (event.key === "ArrowDown" && event.target === search))) move(...MOVES[event.key]);
  else return;
  event.preventDefault();
});
search.addEventListener("input", () => { location.hash = ""; render(); });
window.addEventListener("hashchange", () => { if (wantedKey()) scrollTo(0, 0); render(); refresh().catch(() => {}); });

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("isdlc-theme") ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("isdlc-theme", (root.dataset.theme = isDark ? "light" : "dark"));
});
poll();
