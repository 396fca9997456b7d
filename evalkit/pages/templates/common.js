"use strict";
// All text reaches the page as text nodes, so nothing that a model wrote is ever read as markup.
const data = JSON.parse(document.getElementById("data").textContent);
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
  element.append(...children.flat(2).filter((child) => child || child === 0));
  return element;
}
const count = (number) => number.toLocaleString("en");
const badge = (verdict) => make("span", { className: `badge ${verdict}` }, verdict);
const inColumn = (trials, column) => trials.filter((trial) => trial.cell.column === column);

const modeOf = (trial) => (trial.stream ? "Streamed" : "Not streamed");
const asked = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

// The present address with some keys changed. One with no value is left out.
function addressWith(changes) {
  const keys = asked();
  for (const [key, value] of Object.entries(changes)) value || value === 0 ? keys.set(key, value) : keys.delete(key);
  return keys.size ? `#${keys}` : "#verdicts";
}
const NO_TRIAL = { trial: "", server: "", repeat: "", stream: "" };
const addressOf = (shown, trial) => addressWith({ trial: shown.id, server: trial.cell.key, repeat: trial.repeat, stream: trial.stream });
const mostTelling = (trials) => trials.reduce((best, trial) =>
  ((trial.weight - best.weight || !trial.full - !best.full || trial.stream - best.stream) < 0 ? trial : best));

function pager(name, label, previous, next) {
  const step = (text, href) => (href ? make("a", { href, id: `${name}-${text}` }, text) : make("span", { className: "note" }, text));
  return previous || next ? [step("Previous", previous), make("span", {}, label), step("Next", next)] : [label];
}

// Redraws an element. If the focus was within it, it stays on the part with the same id, or else on the first link.
function redraw(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement;
  element.replaceChildren(...children.filter(Boolean));
  if (focused) (document.getElementById(focused.id) ?? element.querySelector("a, select"))?.focus();
}
