// Usage: node browser.cjs SCENARIO FOLDER BROWSER. browser.rs writes the pages and names the programs.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium, firefox } = require(process.env.PLAYWRIGHT);

const [scenario, folder, executablePath] = process.argv.slice(2);
const isFirefox = executablePath.endsWith("firefox-esr");
const address = (out) => pathToFileURL(`${folder}/${out}/report.html`).href;
const texts = (page, selector) => page.locator(selector).allTextContents();
const selected = (page) => page.locator(".selected").getAttribute("data-id");
const ids = (page, selector) => page.locator(selector).evaluateAll((all) => all.map((it) => it.dataset.id));
const mutants = () => require(`${folder}/out/report.json`).mutants;
const scrolled = (page) => page.locator("main").evaluate((it) => it.scrollTop);
const background = (page) => page.evaluate(() => getComputedStyle(document.body).backgroundColor);

const scenarios = {
  async awkward(page) {
    await page.goto(address("out"));
    assert.deepEqual(await texts(page, ".tile b"), ["60%", "75%", "75%", "75%", "56.2%", "56.2%", "37.5%"]);
    assert.match((await texts(page, ".notice.good"))[0], /60%.*50%/);
    const path = `z${process.env.HOSTILE_PATH}`;
    assert.deepEqual(await texts(page, ".place"), ["src/lib.rs:5", `${path}:3`]);
    const hostile = process.env.HOSTILE.replace("\x1b", "\\u{1b}");
    assert.deepEqual(await texts(page, ".side.ins"), ["a <= 10", `"😀é" < a ${hostile}`]);

    await page.keyboard.press("j");
    await page.keyboard.press("Enter");
    await page.waitForSelector(".mutant:focus");
    assert.match(page.url(), new RegExp(`#mutant=${await selected(page)}$`));
    assert.deepEqual(await texts(page, "#line-1 .keyword"), ["fn"]);
    assert.deepEqual(await texts(page, "#tree [aria-current] .name"), ["lib.rs"]);
    await page.locator("#line-2 .tally").press("Enter");
    assert.deepEqual(await texts(page, "#line-2 .mutant .verdict"), ["killed"]);
    assert.equal((await texts(page, "#line-2 .point code")).at(-1), "MC/DC `a < 10`, witnessed by T and F");
    assert.equal(await page.locator("#line-5 .partly, #line-8 .gutter.missed").count(), 2);

    await page.keyboard.press("j");
    assert.deepEqual(await texts(page, "h1"), [path]);
    assert.deepEqual(await texts(page, ".mutant:focus del"), ["< … b"]);
    const lines = await texts(page, ".line > code");
    assert.deepEqual(lines, [...`// ${hostile}`.split("\n"), '\t"😀é" < a <', "  b"]);
    assert.equal(await page.locator("img, #tree b").count(), 0);
    await page.keyboard.press("[");
    assert.deepEqual(await texts(page, "h1"), ["src/lib.rs"]);
    await page.goBack();
    await page.waitForSelector(".card");

    await page.getByRole("button", { name: "3 killed" }).press("Space");
    assert.deepEqual(await texts(page, "h1"), ["5 of 12 mutants"]);
    await page.keyboard.press("/");
    await page.keyboard.type("BELOW_0000004");
    assert.deepEqual(await texts(page, ".place"), ["src/lib.rs:14"]);

    await page.getByRole("link", { name: "1 stale exclusion" }).click();
    await page.waitForSelector("table");
    const rules = ["item below_0000009", hostile, hostile, "1", "item <b>gone", hostile, hostile, "stale: matches none"];
    assert.deepEqual(await texts(page, "td"), rules);
    await page.getByText("panic_text").click();
    await page.getByRole("link", { name: "src/lib.rs:20" }).click();
    await page.waitForSelector(".mutant.excluded:focus");
    await page.getByRole("link", { name: "Run", exact: true }).click();
    await page.getByText(require(`${folder}/out/report.json`).artifact).waitFor();

    // Firefox's driver can neither emulate a dark system nor let the page read the clipboard.
    if (!isFirefox) {
      const light = await background(page);
      await page.emulateMedia({ colorScheme: "dark" });
      assert.notEqual(await background(page), light);
      await page.locator("#theme").click();
      assert.equal(await background(page), light);
    }

    await page.goto(address("bare"));
    assert.match((await texts(page, ".notice.plain")).at(-1), /source of 2 files was not at hand/);
    await page.keyboard.press("]");
    assert.deepEqual(await texts(page, ".side"), ["<", "<="]);
  },

  async large(page) {
    await page.goto(address("out"));
    assert.deepEqual(await texts(page, "h1"), ["2,000 of 20,000 mutants"]);
    assert.equal(await page.locator(".tile em").count(), 8);
    await page.locator(".more").click();
    assert.equal(await page.locator(".card").count(), 100);

    await page.keyboard.press("/");
    await page.keyboard.type("0019991");
    await page.locator(".place").click();
    const box = await page.locator("#line-59975 .mutant:focus").boundingBox();
    assert.ok(box.y > 0 && box.y < page.viewportSize().height, `the mutant is at ${box.y}`);
    await page.evaluate(() => document.querySelectorAll(".block")[300].scrollIntoView());
    await page.waitForSelector("#line-30001");
  },

  async sorting(page) {
    await page.goto(`${address("out")}#functions`);
    const first = async () => (await texts(page, "td code"))[0];
    const survivors = Object.entries(Object.groupBy(mutants().filter((it) => it.verdict === "survived"), (it) => it.item));
    assert.equal(await first(), survivors.sort((a, b) => b[1].length - a[1].length)[0][0]);
    for (const [heading, expected] of [["function", "check"], ["function ▾", "sum"], ["no coverage", "refund"]]) {
      await page.getByRole("link", { name: heading, exact: true }).click();
      await page.waitForFunction((it) => document.querySelector("td code").textContent === it, expected);
    }
    await page.locator("td a").first().click();
    await page.waitForSelector(".mutant.no_coverage.selected");
  },

  async selecting(page) {
    await page.goto(`${address("out")}#file=src/lib.rs`);
    const rows = await ids(page, ".mutant");
    for (const index of [2, 3, 4]) {
      const below = await page.locator(".mutant").nth(5).evaluate((it) => it.offsetTop);
      await page.locator(".mutant").nth(index).click();
      assert.ok(page.url().endsWith(`#mutant=${rows[index]}`));
      assert.equal(await selected(page), rows[index]);
      assert.equal(await page.locator(".mutant").nth(5).evaluate((it) => it.offsetTop), below);
    }
    await page.keyboard.press("j");
    assert.equal(await selected(page), rows[5]);
  },

  async returning(page) {
    await page.goto(address("out"));
    await page.getByRole("button", { name: /killed/ }).click();
    await page.getByLabel("Operator").selectOption("integer");
    await page.locator("#search").fill("lib.rs");
    await page.locator("#theme").click();
    for (let step = 0; step < 12; step++) await page.keyboard.press("j");
    const view = async (it) => [await ids(it, ".card"), await selected(it), await background(it), await it.locator("#search").inputValue()];
    const [before, top] = [await view(page), await scrolled(page)];
    assert.ok(top > 0);
    await page.waitForFunction(() => history.state === document.querySelector("main").scrollTop);
    await page.reload();
    assert.deepEqual([await view(page), await scrolled(page)], [before, top]);
    await page.locator(".selected .place").hover();
    const left = await scrolled(page);
    await page.locator(".selected .place").click();
    await page.waitForSelector(".mutant.selected");
    assert.equal(await page.getByLabel("Operator").inputValue(), "integer");
    await page.goBack();
    await page.waitForSelector(".card.selected");
    assert.deepEqual([await view(page), await scrolled(page)], [before, left]);
    const elsewhere = await page.context().browser().newPage({ offline: true });
    await elsewhere.goto(page.url());
    assert.deepEqual(await view(elsewhere), before);
    assert.ok((await scrolled(elsewhere)) > 0);
  },

  async ids(page) {
    const { id } = mutants().find((it) => it.verdict === "killed");
    for (const name of [id, id.slice(0, 7).toUpperCase()]) {
      await page.goto("about:blank");
      await page.goto(`${address("out")}#mutant=${name}`);
      assert.equal(await selected(page), id.slice(0, 12));
    }
    const shared = mutants().map((it) => it.id[0]).find((digit, at, all) => all.indexOf(digit) < at);
    await page.goto(`${address("out")}#mutant=${shared}`);
    await page.getByText(`mutants start with ${shared}`).waitFor();
    await page.goto(`${address("out")}#mutant=<b>none`);
    await page.getByText("Mutant <b>none is not found").waitFor();
  },

  async searching(page) {
    await page.goto(address("out"));
    const on = (line) => mutants().filter((it) => it.line === line).map((it) => it.id.slice(0, 12)).sort();
    await page.locator("#search").fill("lib.rs:2");
    assert.deepEqual((await ids(page, ".card")).sort(), on(2));
    await page.locator("#search").fill("BASE * 2 + 30");
    const found = await ids(page, ".card");
    assert.ok(on(4).every((it) => found.includes(it)) && found.length < 2 * on(4).length);
  },

  async working(page) {
    if (!isFirefox) await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await page.goto(`${address("out")}#file=src/lib.rs`);
    const rows = await ids(page, ".mutant");
    await page.keyboard.press("j");
    for (const [name, index] of [["Next", 1], ["Next", 2], ["Previous", 1]]) {
      await page.getByRole("button", { name }).click();
      assert.equal(await selected(page), rows[index]);
    }
    const copies = async (what, expected) => {
      await page.getByText(`Copied the ${what}`).waitFor();
      if (!isFirefox) assert.equal(await page.evaluate(() => navigator.clipboard.readText()), expected);
    };
    await page.getByRole("button", { name: "Copy id" }).click();
    await copies("id", rows[1]);
    await page.keyboard.press("r");
    await copies("command", `mutare run --mutant ${rows[1]} --package postage --all-features`);
    assert.match((await texts(page, ".selected .advice"))[0], /Nearest tests: tests\/checks/);
  },

  async reading(page) {
    await page.goto(`${address("out")}#search=a+%2B+b&operator=arithmetic`);
    const look = await page.locator(".side.ins").first().evaluate((it) => {
      const { fontWeight, boxShadow } = getComputedStyle(it.querySelector("ins"));
      return [getComputedStyle(it, "::before").content, fontWeight, boxShadow !== "none"];
    });
    assert.deepEqual(look, ['"now"', "700", true]);

    await page.getByRole("link", { name: "Exclusions" }).click();
    await page.getByText("It changes only the message of a panic.").waitFor();
    assert.equal(await page.locator("table").count(), 0);

    await page.getByRole("link", { name: "Coverage" }).click();
    await page.getByRole("link", { name: "MC/DC" }).click();
    await page.getByText("T is a condition that was true").waitFor();
    const lacking = require(`${folder}/out/report.json`).points.filter((it) => it.dimension === "mcdc" && it.seen === "missed");
    assert.ok(lacking.length > 0);
    assert.deepEqual(await texts(page, ".miss .place"), lacking.map((it) => `${it.file}:${it.line}`));
    await page.locator(".miss .place").first().click();
    await page.waitForSelector(`#line-${lacking[0].line} .point.missed`);
    await page.getByText("every point of the line is reached").waitFor();
  },

  async phones(page) {
    const { id } = mutants().find((it) => it.verdict === "excluded");
    for (const width of [390, 320]) {
      await page.setViewportSize({ width, height: 640 });
      for (const place of ["", "functions", "files", "missed=mcdc", "exclusions", "run", `mutant=${id}`]) {
        await page.goto("about:blank");
        await page.goto(`${address("out")}#${place}`);
        const outside = await page.locator("body *").evaluateAll((all) =>
          all.filter((it) => it.checkVisibility() && it.getBoundingClientRect().right > innerWidth).map((it) => it.outerHTML.slice(0, 80)),
        );
        assert.deepEqual(outside, [], `${place} at ${width}`);
        assert.ok((await page.locator("main").boundingBox()).height > 450, `${place} at ${width}`);
      }
      await page.getByRole("button", { name: "Filters" }).click();
      await page.locator(".chip.killed").click();
    }
  },
};

(async () => {
  const browser = await (isFirefox
    ? firefox.launch({ executablePath, channel: "moz-firefox" })
    : chromium.launch({ executablePath, args: ["--disable-quic"] }));
  try {
    const page = await browser.newPage({ offline: true });
    const mishaps = [];
    page.on("pageerror", (error) => mishaps.push(error.stack));
    page.on("console", (message) => mishaps.push(message.text()));
    page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
    page.on("request", (it) => it.url().endsWith("/report.html") || mishaps.push(it.url()));
    try {
      await scenarios[scenario](page);
    } finally {
      assert.deepEqual(mishaps, []);
    }
    console.log("passed");
  } finally {
    await browser.close();
  }
})();
