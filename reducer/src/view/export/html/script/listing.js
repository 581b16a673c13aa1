// A file's lines, with its mutants and its coverage among them.

const BLOCK_LINES = 100;
/** In a longer file, blocks are filled as they come near, so that it opens as fast as a short one. */
const EAGER_BLOCKS = 20;

class Listing {
  /** @param {SourceFile} file @param {Source} source */
  constructor(file, source) {
    this.file = file;
    this.source = source;
    this.mutants = group(file.mutants, (mutant) => mutant.line);
    this.points = group(file.points, ([line]) => line);
    this.blocks = Array.from({ length: Math.ceil(source.starts.length / BLOCK_LINES) }, () =>
      element("div", "block"),
    );
    this.node = element("div", "listing", fragment(this.blocks));

    /** @type {IntersectionObserverCallback} */
    const approach = (entries) => {
      for (const { target, isIntersecting } of entries) {
        if (isIntersecting) this.fill(this.blocks.findIndex((block) => block === target));
      }
    };
    const watcher = new IntersectionObserver(approach, { root: byId("page"), rootMargin: "200%" });
    const eager = this.blocks.length > EAGER_BLOCKS ? 1 : EAGER_BLOCKS;
    this.blocks.forEach((block, index) => (index < eager ? this.fill(index) : watcher.observe(block)));
  }

  /** @param {number} index */
  fill(index) {
    const block = this.blocks[index];
    if (!block || block.hasChildNodes()) return;
    const last = Math.min((index + 1) * BLOCK_LINES, this.source.starts.length);
    for (let line = index * BLOCK_LINES + 1; line <= last; line++) block.append(this.row(line, false));
  }

  /** With its neighbours filled too, nothing moves once the line is in view. @param {number} line */
  fillAround(line) {
    const index = Math.floor((line - 1) / BLOCK_LINES);
    for (const near of [index - 1, index, index + 1]) this.fill(near);
  }

  /** Shows all that is known of a line. @param {number} line */
  open(line) {
    this.fillAround(line);
    const closed = document.getElementById(`line-${line}`);
    closed?.replaceWith(this.row(line, true));
    document.getElementById(`line-${line}`)?.scrollIntoView({ block: "center" });
  }

  /** Shows a mutant, even one that the filter hides. @param {Mutant} mutant */
  reveal(mutant) {
    this.fillAround(mutant.line);
    if (!document.getElementById(`mutant-${mutant.id}`)) {
      byId(`line-${mutant.line}`).replaceWith(this.row(mutant.line, true));
    }
    const row = byId(`mutant-${mutant.id}`);
    row.focus({ preventScroll: true });
    row.scrollIntoView({ block: "center" });
  }

  /** @param {number} line @param {boolean} isOpen Whether to show all that is known of it. */
  row(line, isOpen) {
    const all = (this.mutants.get(line) ?? []).map((mutant) => ({ file: this.file, mutant }));
    const points = this.points.get(line) ?? [];
    const start = this.source.starts[line - 1];
    const code = element("code", "", this.source.paint(start, this.source.lineEnd(start)));

    const [hits, misses] = ["reached", "missed"].map((it) => points.filter(([, seen]) => seen === it).length);
    const reach = misses > 0 ? (hits > 0 ? "partly" : "missed") : hits > 0 ? "reached" : "";
    const number = element("span", `gutter ${reach}`);
    number.dataset.line = String(line);

    const toggle = () => {
      const next = this.row(line, !isOpen);
      row.replaceWith(next);
      next.querySelector("button")?.focus();
    };
    const known = all.length + points.length > 0;
    const tally = known ? tallyButton(all, hits, hits + misses, toggle) : null;
    if (tally) tally.ariaExpanded = String(isOpen);

    const row = element(
      "div",
      "",
      element("div", "line", number, code, tally),
      fragment((isOpen ? all : all.filter(matches)).map(mutantRow)),
      isOpen && fragment(points.map(pointRow)),
    );
    row.id = `line-${line}`;
    return row;
  }
}

/** @param {Entry[]} all @param {number} hits @param {number} points @param {() => void} toggle */
function tallyButton(all, hits, points, toggle) {
  const byVerdict = group(all, ({ mutant }) => mutant.verdict);
  const present = VERDICTS.filter((verdict) => byVerdict.has(verdict));
  const numbers = present.map((verdict) => element("span", verdict, `${byVerdict.get(verdict)?.length}`));
  const words = present.map((verdict) => `${byVerdict.get(verdict)?.length} ${label(verdict)}`);
  if (points > 0) words.push(`${hits} of ${count(points, "point")} reached`);
  const tally = button("tally", toggle, ...numbers, present.length === 0 && element("span", "excluded", "…"));
  tally.title = tally.ariaLabel = words.join(", ");
  return tally;
}

/** @param {Point} point */
function pointRow([, sighting, what]) {
  const tone = sighting === "reached" || sighting === "missed" ? sighting : "plain";
  return element("div", `point ${tone}`, element("code", "", what), element("span", "verdict", label(sighting)));
}
