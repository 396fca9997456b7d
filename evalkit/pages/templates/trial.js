// One trial, in the dialog.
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

const why = (trial) => Object.entries(trial.full?.failures ?? {}).map(([check, found]) => `${check}: ${found}`).join("\n")
  || trial.full?.reason || [trial.checks, trial.reason].filter(Boolean).join(": ");

function contrastTable(trial) {
  const { contrast, twin } = trial.full;
  const columns = [
    contrast.some((line) => line[1]) && [1, "Expected"],
    [2, "Got", " ", badge(trial.verdict)],
    twin && [3, make("a", { href: addressWith(Object.fromEntries(new URLSearchParams(twin[2].slice(1)))) }, twin[0]), " ", badge(twin[1])],
  ].filter(Boolean);
  const cell = (text, label) => {
    const element = make("td", {}, text
      ? make("code", {}, text[0], text[1] && make("mark", {}, text[1]), text[2])
      : make("span", { className: "note" }, "not stated"));
    element.dataset.label = label.textContent ?? label;
    return element;
  };
  return make("table", { className: "sides contrast" },
    make("tr", {}, make("td"), columns.map(([, ...name]) => make("th", { scope: "col" }, name))),
    contrast.map((line) => make("tr", {}, make("th", { scope: "row" }, line[0]), columns.map(([at, label]) => cell(line[at], label)))));
}

function sideBySide(pair) {
  const fields = {
    verdict: (trial) => trial.verdict,
    why,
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
  const names = pair.map((trial) => make("th", { scope: "col" }, modeOf(trial)));
  return make("table", { className: "sides modes" }, make("tr", {}, make("td"), names), rows);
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
  for (const [title, text] of Object.entries(texts)) if (text) parts.push(make("h3", {}, title), make("pre", { tabIndex: 0 }, text));
  return parts;
}

function failureInFull(trial, pair) {
  const remark = trial.full.twin ? "The first difference is marked." : "No like trial or control passed, so none stands beside it.";
  return [
    make("pre", { className: "why", tabIndex: 0 }, why(trial)),
    contrastTable(trial),
    make("p", { className: "note" }, `${remark} JSON is respelled here, and outer white space is trimmed.`),
    make("details", {}, make("summary", {}, "Both modes, as the server sent them"), sideBySide(pair)),
  ];
}

function drawTrial(keys) {
  const shown = cases.find((each) => each.id === keys.get("trial"));
  const matches = (trial) => Object.entries({ server: trial.cell.key, repeat: trial.repeat, stream: trial.stream })
    .every(([key, value]) => !keys.has(key) || keys.get(key) === `${value}`);
  const body = document.getElementById("trials-body"), matching = shown?.trials.filter(matches) ?? [];
  document.getElementById("trials-title").textContent = shown?.id ?? "No such case";
  if (!matching.length) return redraw(body, make("p", {}, "This report has no trial at that address."));
  const trial = mostTelling(matching);
  const onServer = (cell) => shown.trials.filter((each) => each.cell === cell);
  const repeats = new Map();
  for (const each of onServer(trial.cell)) repeats.set(each.repeat, [...(repeats.get(each.repeat) ?? []), each]);
  const pairs = [...repeats.values()].sort((first, second) => mostTelling(first).weight - mostTelling(second).weight);
  const pair = repeats.get(trial.repeat), position = pairs.indexOf(pair);
  const onchange = (event) => { location.hash = event.target.value; };
  const server = make("select", { id: "trial-server", ariaLabel: "Server", onchange },
    data.cells.filter((cell) => onServer(cell).length).map((cell) => {
      const telling = mostTelling(onServer(cell)), version = data.versions[`${shown.id} ${cell.key}`];
      const name = `${data.headings[cell.column].join(" ")}${version ? ` (version ${version} of the case)` : ""}`;
      return new Option(`${name}: ${telling.verdict}`, addressOf(shown, telling), false, cell === trial.cell);
    }));
  const mode = (each) => make("a", { id: `trial-mode-${each.stream}`, href: addressOf(shown, each), ariaCurrent: each === trial ? "true" : null },
    `${modeOf(each)} `, badge(each.verdict));
  const step = (by) => pairs[position + by] && addressOf(shown, mostTelling(pairs[position + by]));
  redraw(body,
    make("p", {}, shown.title),
    make("p", { className: "pager" }, server, `model ${trial.cell.model}, backend ${trial.cell.backend}`, pair.map(mode)),
    pairs.length > 1 && make("p", { className: "pager" },
      pager("repeat", `Repeat ${trial.repeat} (${count(position + 1)} of ${count(pairs.length)}, failures first)`, step(-1), step(1))),
    ...(trial.full?.contrast ? failureInFull(trial, pair) : [sideBySide(pair)]),
    ...pairInFull(pair));
}
