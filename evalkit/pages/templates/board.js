"use strict";
// A cell opens copies of its sections, whose commands then name that row's recipe.
const dialog = document.getElementById("trials");
const find = document.getElementById("find");
const plain = (text) => text.toLowerCase().replace(/[^a-z0-9.]/g, "");

find.addEventListener("input", () => {
  const words = find.value.split(/\s+/).map(plain);
  const rows = [...document.querySelectorAll("#board [data-recipe]")];
  for (const row of rows) row.hidden = !words.every((word) => plain(row.dataset.recipe).includes(word));
  document.getElementById("nothing").hidden = rows.some((row) => !row.hidden);
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#remark-']");
  if (!link) return;
  event.preventDefault();
  const recipe = link.closest("[data-recipe]")?.dataset.recipe;
  const places = link.dataset.remarks?.split(" ") ?? [link.hash.split("-")[1]];
  const copies = places.map((at) => document.getElementById(`remark-${at}`).cloneNode(true));
  for (const copy of copies) {
    copy.removeAttribute("id");
    for (const command of recipe ? copy.querySelectorAll(".command") : []) {
      command.textContent = command.textContent.replace(/recipe:\S+/, () => `recipe:${recipe}`);
    }
  }
  document.getElementById("trials-title").textContent = recipe ? `${recipe}: ${link.title}` : "";
  document.getElementById("trials-body").replaceChildren(...copies);
  dialog.showModal();
});
