// Usage: node browser.cjs SCENARIO FOLDER. browser.rs writes the pages and names the programs.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require(process.env.PLAYWRIGHT);

const [scenario, folder] = process.argv.slice(2);
const address = (out) => pathToFileURL(`${folder}/${out}/report.html`).href;
const texts = (page, selector) => page.locator(selector).allTextContents();
const focused = async (page) => (await texts(page, ":focus"))[0];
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
    assert.match(await focused(page), /mutare show [0-9a-f]{12}$/);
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

    const light = await background(page);
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(page), light);
    await page.locator("#theme").click();
    assert.equal(await background(page), light);

    await page.goto(address("bare"));
    assert.match((await texts(page, ".notice.plain")).at(-1), /source of 2 files was not at hand/);
    await page.keyboard.press("]");
    assert.deepEqual(await texts(page, ".side"), ["<", "<="]);
  },

  async large(page) {
    await page.goto(address("out"));
    assert.deepEqual(await texts(page, "h1"), ["2,000 of 20,000 mutants"]);
    assert.equal(await page.locator(".tile em").count(), 6);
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
};

(async () => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic"] });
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
