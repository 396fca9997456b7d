// The address alone says what is shown, so that a link can be shared and Back works.
let drawn, isTyping = false, cameFrom = null;

function show() {
  const keys = asked();
  for (const field of filters.elements) {
    const value = keys.get(field.name) ?? "";
    if (field.type === "checkbox") field.checked = Boolean(value);
    else if (field.value !== value) field.value = value;
  }
  // The tables stay as they are behind a trial, so that the focus can return to its verdict.
  if (drawn !== (drawn = addressWith(NO_TRIAL))) drawMatrix();
  if (keys.has("trial")) {
    drawTrial(keys);
    if (!dialog.open) {
      dialog.showModal();
      dialog.scrollTop = 0;
    }
  } else {
    cameFrom = location.href;
    if (dialog.open) dialog.close();
  }
}

function go(address, inPlace = false) {
  history[inPlace ? "replaceState" : "pushState"](null, "", address);
  show();
}

filters.addEventListener("input", (event) => {
  const values = Object.fromEntries([...filters.elements].map((field) =>
    [field.name, field.type === "checkbox" ? field.checked && "on" : field.value]));
  const wasTyping = isTyping;
  isTyping = event.target.name === "text";
  go(addressWith({ ...values, page: "" }), wasTyping && isTyping); // a word is one step back, not one a letter
});
filters.addEventListener("submit", (event) => event.preventDefault());
addEventListener("hashchange", () => {
  isTyping = false;
  show();
});
dialog.addEventListener("close", () => {
  if (!dialog.open && asked().has("trial")) go(cameFrom ?? addressWith(NO_TRIAL));
});
dialog.addEventListener("click", (event) => {
  const { left, right, top, bottom } = dialog.getBoundingClientRect();
  const outside = event.clientX < left || event.clientX > right || event.clientY < top || event.clientY > bottom;
  if (event.target === dialog && outside) dialog.close();
});

let unfolded = [];
addEventListener("beforeprint", () => {
  drawMatrix(true);
  unfolded = [...document.querySelectorAll(":is(header, main) details:not([open])")];
  document.querySelectorAll("[data-notebook]").forEach(drawNotebook);
  unfolded.forEach((each) => { each.open = true; });
});
addEventListener("afterprint", () => {
  drawMatrix();
  unfolded.forEach((each) => { each.open = false; });
});

for (const command of document.querySelectorAll(".command")) {
  const onclick = async ({ target }) => {
    getSelection().selectAllChildren(command);
    const isCopied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
    target.textContent = isCopied ? "Copied" : "Selected";
  };
  command.after(make("button", { className: "on-screen", onclick, onblur: ({ target }) => { target.textContent = "Copy"; } }, "Copy"));
}
for (const holder of document.querySelectorAll("[data-notebook]")) holder.addEventListener("toggle", () => drawNotebook(holder));

// A shadow tree keeps a notebook's styles to itself, and scrolls and prints with the page. The page's policy bans its
// scripts, forms and requests.
function drawNotebook(holder) {
  if (holder.querySelector(".notebook")) return;
  const { content } = make("template", { innerHTML: data.notebooks[holder.dataset.notebook] });
  content.querySelectorAll("script, iframe, object, embed, meta, base, link, dialog").forEach((each) => each.remove());
  content.querySelectorAll("a, area").forEach((link) => link.setAttribute("target", "_blank"));
  const inner = make("div");
  inner.attachShadow({ mode: "open" }).append(content);
  holder.append(make("div", { className: "notebook" }, inner));
}

fillFilters();
show();
if (asked().size && !dialog.open) document.getElementById("verdicts").scrollIntoView();
