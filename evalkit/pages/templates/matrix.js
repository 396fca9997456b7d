// The verdicts: one table for each set of servers that some cases share, so that no cell is blank.
const CASES_ON_A_PAGE = 50, CASES_IN_PRINT = 1000, COLUMNS_IN_PRINT = 7;
const matrix = document.getElementById("matrix");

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
    select.append(new Option("any", ""), ...[...values].map((value) => new Option(value, value)));
    select.parentElement.hidden = values.size < (name === "check" ? 1 : 2);
  }
  filters.hidden = false;
}

// Each verdict's count is of the trials that choosing it would find, as in the page's first line.
function countVerdicts() {
  for (const option of [...filters.elements.verdict.options].slice(1)) {
    const found = filtered({ verdict: option.value }).reduce((sum, line) => sum + line.found, 0);
    option.text = `${option.value} (${count(found)} ${found === 1 ? "trial" : "trials"})`;
  }
}

function filtered(changes = {}) {
  const sought = { ...Object.fromEntries(new FormData(filters)), ...changes };
  const text = sought.text.trim().toLowerCase();
  const cells = new Set(data.cells.filter((cell) =>
    ["build", "patch", "model", "backend"].every((key) => !sought[key] || cell[key] === sought[key])));
  const isShown = (trial) => cells.has(trial.cell) && (!sought.mode || trial.stream === +(sought.mode === "streamed"));
  const isSought = (trial) =>
    (!sought.verdict || trial.verdict === sought.verdict) && (!sought.check || trial.checks.split(", ").includes(sought.check));
  const lines = cases
    .filter((each) => (sought.controls || !each.control) && `${each.id} ${each.title}`.toLowerCase().includes(text))
    .map((each) => ({ case: each, trials: each.trials.filter(isShown) }))
    .filter((line) => line.trials.some(isSought));
  return lines.map((line) => ({ ...line, found: line.trials.filter(isSought).length,
    columns: [...new Set(line.trials.map((trial) => trial.cell.column))].sort((a, b) => a - b) }));
}

function verdictCell(line, column) {
  const trials = inColumn(line.trials, column);
  const telling = mostTelling(trials), { verdict } = telling;
  const share = trials.filter((trial) => trial.verdict === verdict).length;
  const version = data.versions[`${line.case.id} ${telling.cell.key}`];
  const label = [verdict, share < trials.length && `${share}/${trials.length}`, version && `v${version}`].filter(Boolean).join(" ");
  const ariaLabel = `${line.case.id} on ${data.headings[column].join(" ")}: ${label}`;
  return make("td", { className: verdict }, make("a", { ariaLabel, tabIndex: -1, href: addressOf(line.case, telling) }, label));
}

function verdictTable(lines, columns) {
  const heading = ([build, ...rest]) => make("th", { scope: "col" }, make("b", {}, build), rest.map((word) => make("span", {}, word)));
  const modelOf = (line) => [...new Set(line.trials.map((trial) => trial.cell.model))];
  const table = make("table", {},
    make("thead", {}, make("tr", {}, make("td"), columns.map((column) => heading(data.headings[column])))),
    make("tbody", {}, lines.map((line) => make("tr", {},
      make("th", { scope: "row", title: line.case.title }, make("span", {}, line.case.id, line.case.control ? " (control)" : ""),
        modelOf(line).length === 1 && make("small", {}, ` ${modelOf(line)}`)),
      columns.map((column) => verdictCell(line, column))))));
  table.querySelector("a").tabIndex = 0;
  return make("div", { className: "scrolls" }, table);
}

function drawMatrix(inPrint = false) {
  const lines = filtered(), size = inPrint ? CASES_IN_PRINT : CASES_ON_A_PAGE;
  const page = inPrint ? 1 : Math.max(1, Math.min(parseInt(asked().get("page")) || 1, Math.ceil(lines.length / size)));
  const start = (page - 1) * size, end = Math.min(start + size, lines.length);
  const sets = new Map();
  for (const line of lines.slice(start, end)) sets.set(`${line.columns}`, [...(sets.get(`${line.columns}`) ?? []), line]);
  const tables = [];
  for (const own of sets.values()) {
    // Paper cannot scroll, so a wide table goes on below itself.
    const { columns } = own[0], width = inPrint ? COLUMNS_IN_PRINT : columns.length;
    for (let at = 0; at < columns.length; at += width) tables.push(verdictTable(own, columns.slice(at, at + width)));
  }
  matrix.replaceChildren(...tables);
  countVerdicts();
  const hidden = filtered({ controls: "on" }).length - lines.length;
  document.getElementById("hidden-controls").textContent =
    hidden ? `${count(hidden)} matching ${hidden === 1 ? "control is" : "controls are"} hidden. Tick “Show controls” to see them.` : "";
  const filter = inPrint && [...new FormData(filters)].filter(([, value]) => value).map((each) => each.join(": ")).join(", ");
  redraw(document.getElementById("pages"), ...pager("page",
    lines.length ? `Cases ${count(start + 1)}–${count(end)} of ${count(lines.length)}${filter ? ` (${filter})` : ""}` : "No case matches.",
    start > 0 && addressWith({ ...NO_TRIAL, page: page - 1 }),
    end < lines.length && !inPrint && addressWith({ ...NO_TRIAL, page: page + 1 })));
}

// A table is one stop for the Tab key.
matrix.addEventListener("keydown", (event) => {
  const [down, across] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
  const cell = event.target.closest("td");
  if (!cell || down === undefined || event.altKey || event.metaKey) return;
  event.preventDefault();
  const next = cell.closest("table").rows[cell.parentElement.rowIndex + down]?.cells[cell.cellIndex + across]?.querySelector("a");
  if (!next) return;
  [event.target.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
});
document.getElementById("key-edited").hidden = !Object.keys(data.versions).length;
