"use strict";
// All text reaches the page as text nodes, so nothing that a model wrote is ever read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
const CASES_ON_A_PAGE = 50;
const filters = document.getElementById("filters");
const dialog = document.getElementById("trials");

const cases = data.cases.map(([id, title, control, packed]) => ({
  id, title, control,
  trials: packed.map(([cell, repeat, stream, verdict, tokens, checks, reason, full]) => ({
    cell: data.cells[cell], repeat, stream, tokens, weight: verdict, verdict: data.verdicts[verdict],
    checks: data.texts[checks], reason: data.texts[reason], full: data.full[full],
  })),
}));
for (const cell of data.cells) {
  const heading = data.headings[cell.column];
  cell.build = heading[0];
  cell.patch = heading.filter((word) => word.startsWith("+")).join(" ") || "none";
}

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}
const count = (number) => number.toLocaleString("en");
const badge = (verdict) => make("span", { className: `badge ${verdict}` }, verdict);
const weightiest = (trials) => data.verdicts[trials.reduce((least, trial) => Math.min(least, trial.weight), 9)];
const inColumn = (trials, column) => trials.filter((trial) => trial.cell.column === column);

function pager(label, previous, next) {
  const button = (text, onclick) => make("button", { disabled: !onclick, onclick: onclick || null }, text);
  return previous || next ? [button("Previous", previous), label, button("Next", next)] : [label];
}

// The matrix

function fillFilters() {
  const choices = {
    verdict: new Set(), check: new Set(), mode: new Set(["plain", "streamed"]),
    ...Object.fromEntries(["build", "patch", "model", "backend"].map((key) => [key, new Set(data.cells.map((cell) => cell[key]))])),
  };
  for (const trial of cases.flatMap((each) => each.trials)) {
    choices.verdict.add(trial.verdict);
    if (trial.checks) trial.checks.split(", ").forEach((check) => choices.check.add(check));
  }
  for (const [name, values] of Object.entries(choices)) {
    const select = filters.elements[name];
    select.append(new Option("any", ""), ...[...values].map((value) => new Option(value)));
    select.parentElement.hidden = values.size < (name === "check" ? 1 : 2);
  }
  filters.hidden = false;
}

function filtered() {
  const asked = Object.fromEntries(new FormData(filters));
  const text = asked.text.trim().toLowerCase();
  const cells = new Set(data.cells.filter((cell) =>
    ["build", "patch", "model", "backend"].every((key) => !asked[key] || cell[key] === asked[key])));
  const isShown = (trial) => cells.has(trial.cell) && (!asked.mode || trial.stream === +(asked.mode === "streamed"));
  const isSought = (trial) =>
    (!asked.verdict || trial.verdict === asked.verdict) && (!asked.check || trial.checks.split(", ").includes(asked.check));
  const lines = cases
    .filter((each) => (asked.controls || !each.control) && `${each.id} ${each.title}`.toLowerCase().includes(text))
    .map((each) => ({ case: each, trials: each.trials.filter(isShown) }))
    .filter((line) => line.trials.some(isSought));
  const columns = new Set();
  lines.forEach((line) => line.trials.forEach((trial) => columns.add(trial.cell.column)));
  return { lines, columns: [...columns].sort((first, second) => first - second) };
}

function verdictCell(line, column) {
  const trials = inColumn(line.trials, column);
  if (!trials.length) return make("td");
  const verdict = weightiest(trials);
  const share = trials.filter((trial) => trial.verdict === verdict).length;
  const label = share < trials.length ? `${verdict} ${share}/${trials.length}` : verdict;
  const ariaLabel = `${line.case.id} on ${data.headings[column].join(" ")}: ${label}`;
  return make("td", { className: verdict }, make("button", { ariaLabel, onclick: () => openTrials(line.case, column) }, label));
}

function drawMatrix(page = 0, shown = filtered()) {
  const { lines, columns } = shown;
  const start = page * CASES_ON_A_PAGE, end = Math.min(start + CASES_ON_A_PAGE, lines.length);
  const heading = ([build, ...rest]) => make("th", { scope: "col" }, make("b", {}, build), rest.map((word) => make("span", {}, word)));
  document.getElementById("matrix").replaceChildren(
    make("thead", {}, make("tr", {}, make("th"), columns.map((column) => heading(data.headings[column])))),
    make("tbody", {}, lines.slice(start, end).map((line) => make("tr", {},
      make("th", { scope: "row", title: line.case.title }, line.case.id, line.case.control ? " (control)" : ""),
      columns.map((column) => verdictCell(line, column))))),
  );
  document.getElementById("pages").replaceChildren(...pager(
    lines.length ? `Cases ${count(start + 1)}–${count(end)} of ${count(lines.length)}` : "No case matches.",
    start > 0 && (() => drawMatrix(page - 1, shown)),
    end < lines.length && (() => drawMatrix(page + 1, shown)),
  ));
}

// One case on one server

const spelled = (text) => text.replaceAll("\n", "⏎").replaceAll("\t", "⇥");
const chip = (className, ...children) => make("span", { className }, ...children);
const legend = (...chips) => make("div", { className: "chips legend" }, chip("more", "Key:"), chips);

function tokenStrip(full, title) {
  const chips = full.strip.map((token) => {
    if (typeof token === "number") return chip("more", `… ${count(token)} more …`);
    const [written, grammar, wanted] = token;
    if (wanted === undefined) return chip(grammar ? "on" : "off", spelled(written));
    return chip("overruled", spelled(written), make("del", {}, spelled(wanted)));
  });
  return [make("h3", {}, title), make("p", {}, full.summary), make("div", { className: "chips strip" }, chips)];
}

function sideBySide(pair) {
  const fields = {
    verdict: (trial) => trial.verdict,
    why: (trial) => Object.entries(trial.full?.failures ?? {}).map(([check, why]) => `${check}: ${why}`).join("\n\n")
      || trial.full?.reason || [trial.checks, trial.reason].filter(Boolean).join(": "),
    status: (trial) => trial.full?.status,
    finish: (trial) => trial.full?.finish_reason,
    reasoning: (trial) => trial.full?.reasoning,
    content: (trial) => trial.full?.content,
    calls: (trial) => trial.full?.calls,
    tokens: (trial) => trial.tokens,
    turns: (trial) => (trial.full?.turns > 1 ? `${trial.full.turns}; the last is shown` : ""),
    blowup: (trial) => trial.full?.blowup,
  };
  const rows = Object.entries(fields).map(([name, read]) => {
    const values = pair.map((trial) => String(read(trial) ?? ""));
    const className = new Set(values.map((value) => value.trim())).size > 1 ? "differs" : "";
    const cells = name !== "verdict" && values[0] === values[1] && values[0].length > 24
      ? make("td", { colSpan: 2 }, make("span", { className: "note" }, "In both:"), make("code", {}, values[0]))
      : values.map((value) => make("td", {}, name === "verdict" ? badge(value) : make("code", {}, value)));
    return values.some(Boolean) && make("tr", { className }, make("th", { scope: "row" }, name), cells);
  });
  const names = pair.map((trial) => make("th", { scope: "col" }, trial.stream ? "Streamed" : "Not streamed"));
  return make("table", { className: "sides" }, make("tr", {}, make("td"), names), rows);
}

function pairInFull(pair) {
  const [plain, streamed] = [0, 1].map((stream) => pair.find((trial) => trial.stream === stream)?.full);
  if (!plain && !streamed) return [make("p", { className: "note" }, "This page has no room for these replies.")];
  const parts = [];
  const apart = JSON.stringify(plain?.strip) !== JSON.stringify(streamed?.strip);
  if (plain?.strip) parts.push(...tokenStrip(plain, apart ? "Tokens, not streamed" : "Tokens"));
  if (streamed?.strip && apart) parts.push(...tokenStrip(streamed, "Tokens, streamed"));
  if (parts.length) {
    parts.push(legend(chip("off", "no grammar"), chip("on", "grammar on"), chip("overruled", "written", make("del", {}, "wanted"))));
  }
  if (streamed?.deltas?.length) {
    parts.push(make("h3", {}, "Streamed deltas"),
      make("div", { className: "chips deltas" }, streamed.deltas.map(([kind, text]) => chip(kind, spelled(text)))),
      legend(chip("reasoning", "reasoning"), chip("content", "content"), chip("call", "tool call")));
  }
  const { request, script } = plain ?? streamed;
  const texts = { Traceback: plain?.traceback || streamed?.traceback, Request: request, Script: script };
  for (const [title, text] of Object.entries(texts)) if (text) parts.push(make("h3", {}, title), make("pre", {}, text));
  return parts;
}

function openTrials(shown, column, position = 0) {
  const columns = [...new Set(shown.trials.map((trial) => trial.cell.column))].sort((first, second) => first - second);
  if (!columns.includes(column)) column = (shown.trials.find((trial) => trial.verdict === "fail") ?? shown.trials[0]).cell.column;
  const byRepeat = new Map();
  for (const trial of inColumn(shown.trials, column)) {
    const key = `${data.cells.indexOf(trial.cell)} ${trial.repeat}`;
    byRepeat.set(key, [...(byRepeat.get(key) ?? []), trial]);
  }
  const rank = (pair) => 2 * pair.every((trial) => trial.verdict === "pass") + !pair[0].full;
  const pairs = [...byRepeat.values()].sort((first, second) => rank(first) - rank(second));
  const pair = pairs[position];
  const server = make("select", { ariaLabel: "Server", onchange: (event) => openTrials(shown, +event.target.value) },
    columns.map((each) => new Option(
      `${data.headings[each].join(" ")}: ${weightiest(inColumn(shown.trials, each))}`, each, false, each === column)));
  server.style.maxWidth = "100%";
  document.getElementById("trials-title").textContent = shown.id;
  document.getElementById("trials-body").replaceChildren(
    make("p", {}, shown.title),
    make("p", { className: "pager" }, server, `model ${pair[0].cell.model}, backend ${pair[0].cell.backend}`),
    make("p", { className: "pager", hidden: pairs.length < 2 }, pager(
      `Repeat ${pair[0].repeat} (${count(position + 1)} of ${count(pairs.length)}, failures first)`,
      position > 0 && (() => openTrials(shown, column, position - 1)),
      position + 1 < pairs.length && (() => openTrials(shown, column, position + 1)))),
    sideBySide(pair),
    ...pairInFull(pair),
  );
  if (!dialog.open) {
    dialog.showModal();
    dialog.scrollTop = 0;
  }
}

fillFilters();
drawMatrix();
filters.addEventListener("input", () => drawMatrix());
filters.addEventListener("submit", (event) => event.preventDefault());
dialog.addEventListener("click", (event) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const outside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
  if (event.target === dialog && outside) dialog.close();
});
for (const link of document.querySelectorAll("[data-case]")) {
  const linked = cases.find((each) => each.id === link.dataset.case);
  link.addEventListener("click", () => linked && openTrials(linked, +link.dataset.column));
}
for (const holder of document.querySelectorAll("[data-notebook]")) {
  // An empty sandbox runs no script, and the frame inherits the page's ban on the network.
  const frame = () => make("iframe", { sandbox: "", title: holder.textContent, srcdoc: data.notebooks[holder.dataset.notebook] });
  holder.addEventListener("toggle", () => holder.append(frame()), { once: true });
}
