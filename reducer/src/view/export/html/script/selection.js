// The selected mutant, and what can be done with it.

/** The address names it as `mutant` in its file, and as `at` among cards. */
function selected() {
  const found = entriesWithId(route().get("mutant") || route().get("at") || "none");
  return found.length === 1 ? found[0] : undefined;
}

/** The bar lies outside the page, so that selecting moves nothing under the pointer. */
function markSelection() {
  const id = selected()?.mutant.id;
  for (const node of byId("page").querySelectorAll(".selected")) node.classList.remove("selected");
  if (id) nodeOf(id)?.classList.add("selected");
  byId("actions").hidden = !id;
  byId("selected").textContent = id ?? "";
  byId("copied").textContent = "";
}

/** @param {string} id */
function nodeOf(id) {
  return byId("page").querySelector(`[data-id="${id}"]`);
}

/** @param {"id" | "command"} what */
function copy(what) {
  const id = selected()?.mutant.id;
  if (!id) return;
  const text = what === "id" ? id : report.retry.replace("--mutant ID", `--mutant ${id}`);
  // Without the right to copy, the text is shown for the user to take.
  const copying = navigator.clipboard?.writeText(text) ?? Promise.reject();
  copying.then(() => `Copied the ${what}`, () => text).then((said) => (byId("copied").textContent = said));
}

/** Draws further portions of the page until `isEnough`, or until there are no more. @param {() => unknown} isEnough */
function drawUntil(isEnough) {
  const more = byId("page").querySelector("button.more");
  while (more instanceof HTMLElement && !more.hidden && !isEnough()) more.click();
}

/** @param {string} id */
function revealCard(id) {
  drawUntil(() => nodeOf(id));
  nodeOf(id)?.querySelector("a")?.focus({ preventScroll: true });
  nodeOf(id)?.scrollIntoView({ block: "nearest" });
}

/** @param {1 | -1} direction */
function stepCard(direction) {
  const shown = () => [...byId("page").querySelectorAll("article")].filter((it) => it.checkVisibility());
  const next = shown().findIndex((card) => card.matches(".selected")) + direction;
  drawUntil(() => next < shown().length);
  const id = shown()[next]?.dataset.id;
  if (!id) return;
  setInAddress("at", id);
  markSelection();
  revealCard(id);
}
