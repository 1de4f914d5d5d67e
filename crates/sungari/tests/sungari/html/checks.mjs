// The checks of `html.rs`. The argument names one, which runs in the current folder.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { chromium, expect as expectSoon } from "@playwright/test";
import { idOf, merged, pageOf, sampleReport } from "./sample.mjs";

const HOSTILE = `</script><!--<script>alert(1)</script><img src=x onerror=alert(2)>{script}"'&amp;%${"W".repeat(90)}`;
const PROGRAM = String(process.env.SUNGARI);
const VIEWS = ["findings", "sources", "flow", "run"];

const expect = expectSoon.configure({ timeout: 60_000 });
const browser = await chromium.launch({ executablePath: process.env.SUNGARI_BROWSER });
const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true });
const { keyboard } = page;
/** @type {string[]} */
const mishaps = [];
page.on("console", (message) => mishaps.push(message.text()));
page.on("pageerror", (error) => mishaps.push(String(error.stack)));
page.on("dialog", (dialog) => mishaps.push(dialog.message()) && dialog.dismiss());
page.on("request", (it) => it.url().startsWith("data:") || it.isNavigationRequest() || mishaps.push(it.url()));

/** @type {(role: Parameters<typeof page.getByRole>[0], name: string | RegExp) => ReturnType<typeof page.locator>} */
const find = (role, name) => page.getByRole(role, { name });
const main = page.getByRole("main");
const title = main.getByRole("heading", { level: 2 });

/** @type {Record<string, () => Promise<void>>} */
const checks = {
  async realRun() {
    const report = JSON.parse(readFileSync("sungari-out/report.json", "utf8"));
    const finding = report.findings.find((/** @type {any} */ it) => it.kind === "page-error");
    await page.goto(`${pathToFileURL("sungari-out/report.html")}#findings=${finding.id}`);
    await expect(title).toHaveText(finding.title);
    await expect(main).toContainText("</script><!-- <b>broken</b>");
    await expect(main).toContainText(finding.fix.replaceAll("`", ""));

    await find("button", /Enlarge: Step \d+: click button "Fail"/)
      .last()
      .click();
    const still = page.getByRole("dialog").locator(".picture");
    await expect(still.locator("img")).toHaveJSProperty("naturalWidth", 1280);
    await assertMarked(still, 0.55, 0.275);
    await keyboard.press("Escape");

    await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await find("button", "Copy the command").click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(finding.replay);

    await find("link", "Sources").click();
    const guard = page.locator(".line", { hasText: "require(amount > 0" });
    await expect(guard).toContainText(/true [1-9]\d*false 0amount > 0 was never false/);
    await expect(guard.locator(".keyword")).toHaveText("require");
    await find("link", "Data flow").click();
    await expect(page.locator(".wiring")).toContainText(/Ledger\.deposit\(\).*Amount.*feeds amount/);
    await expect(find("button", /^Ledger\. ?deposit \d+ pairs? with 1 reader/)).toBeVisible();
    await find("link", "Run").click();
    await expect(find("img", /^Reached [1-9]/)).toHaveCount(3);

    // As the first release wrote it.
    const added = /^(app|def_use|timeline|film|replay|known|source|\w+_hits)$/;
    writeFileSync(
      "sungari-out/report.json",
      JSON.stringify(report, (key, value) => (added.test(key) ? undefined : value)),
    );
    const old = merged(PROGRAM, "sungari-out", "old");
    await page.goto(`${old}#findings=${finding.id}`);
    await expect(page.locator(".steps li")).toHaveCount(finding.steps.length);
    await find("link", "Sources").click();
    await expect(main).toContainText(/amount > 0 was never false.*No source text/);
    await tourNarrowly(old);
  },

  async largeReport() {
    const url = await openSample("large", sampleReport(200, 100));
    assert.equal(readFileSync(new URL(url), "utf8").match(/data:image\/png;base64,/g)?.length, 2);
    await expect(page).toHaveTitle(/^100 errors, 99 warnings/);
    await expect(page.locator("img")).toHaveCount(8);

    await keyboard.press("/");
    await keyboard.type("NUMBER 19");
    await expect(page.getByRole("status")).toHaveText(/^\d\d of 200$/);
    await press("Tab", "Tab", "Enter");
    await expect(find("button", "Warning")).toHaveAttribute("aria-pressed", "true");
    await press("Tab", "Tab", "End");
    await expect(title).toHaveText("Finding number 199.");
    await press("ArrowUp");
    await expect(title).toHaveText("Finding number 197.");
    await press("Tab", "Tab", "Enter", "ArrowRight");
    await expect(page.getByRole("dialog")).toContainText('Step 3: click button "Move 2"');
    await press("Escape");
    await expect(find("button", "Enlarge: Step 2")).toBeFocused();

    const twins = page.locator(".twins figure");
    await twins.first().scrollIntoViewIfNeeded();
    await expect(twins).toHaveText([/succeeds/, /fails/]);
    await assertMarked(twins.last().locator(".picture"), 0.25, 0.5);

    await find("link", "contracts/Vault0.sol:252").press("Enter");
    for (const arrive of [async () => {}, () => page.reload()]) {
      await arrive();
      await expect(page.locator("#line-252")).toBeFocused();
      await expect(page.locator("#line-252 > code")).toBeInViewport();
    }
    await expect(page.locator("#line-297")).toHaveClass(/error/);
    await page.goBack();
    await expect(title).toHaveText("Finding number 197.");

    await find("link", "Data flow").click();
    await find("button", /^Vault0\. ?move0 .* readers/).press("Enter");
    await expect(page.locator(".writer button")).toHaveCount(1);
    await press("Enter");
    await expect(page.locator(".writer button")).toHaveCount(30);

    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    assert.notEqual(await background(), light);
    await find("button", "light and dark").click();
    assert.equal(await background(), light);

    await tourNarrowly(url);
    await find("link", "Findings").click();
    await find("link", "Finding number 10.").press("Enter");
    await expect(title).toBeFocused();
    await find("link", "All findings").press("Enter");
    await expect(find("link", "Finding number 10.")).toBeFocused();
  },

  async hostileReport() {
    const report = sampleReport(4, 1, HOSTILE);
    const impostor = `findings/${idOf(1)}-3-after.png`;
    report.findings[1].screenshots.push(impostor);
    const url = await openSample("hostile", report, { [impostor]: '<svg xmlns="http://www.w3.org/2000/svg"/>' });
    await expect(title).toHaveText(`Finding number 0.${HOSTILE}`);
    await expect(page.locator("script[type='text/plain']")).toHaveCount(2);
    await main.getByRole("link", { name: ":252" }).click();
    await expect(title).toHaveText(`contracts/Vault0${HOSTILE}.sol`);
    await expect(page.locator("#line-252 > code")).toHaveText(`require(amount < limit${HOSTILE}, "Too much");`);
    await tourNarrowly(url, async () => {
      await expect(main).toContainText(HOSTILE);
      await expect(page.locator("#page :is(script, [onerror], a:not([href^='#']))")).toHaveCount(0);
    });
    await expect(page.locator("pre")).toHaveText(`[network] allow = [${JSON.stringify(report.blocked_hosts[0])}]`);
    await page.goto(`${url}#findings=%E0<b>`);
    await expect(main).toContainText("Not in this report");

    // Only the page's policy can refuse this, which it also tells the console.
    page.removeAllListeners("console");
    await assert.rejects(
      page.evaluate(() => fetch("data:,")),
      /Failed to fetch/,
    );
  },

  async emptyReport() {
    const empty = await openSample("empty", sampleReport(0, 0));
    const texts = [/No findings/, /No Solidity sources.*Token.*3 of 8/, /No relations.*No graph/, /refused nothing/];
    for (const [index, view] of VIEWS.entries()) {
      await page.goto(`${empty}#${view}`);
      await expect(main).toContainText(texts[index]);
    }
    await page.goto(merged(PROGRAM, "empty/in", "gated", "--fail-under", "50"));
    await expect(find("region", "Summary")).toContainText(/Coverage below 50%.*3 of 8/);
  },
};

/** @param {string[]} keys */
async function press(...keys) {
  for (const key of keys) await keyboard.press(key);
}

/**
 * Its pictures are blank, but for a square in each changed twin.
 * @param {string} folder
 * @param {any} report
 * @param {Record<string, string>} others Files to put in the place of pictures.
 */
async function openSample(folder, report, others = {}) {
  const studio = await browser.newPage({ viewport: { width: 640, height: 448 } });
  const blank = await studio.screenshot();
  await studio.setContent('<div style="position: fixed; inset: 208px 464px 208px 144px; background: #000">');
  const changed = await studio.screenshot();
  await studio.close();
  const pictureAt = (/** @type {string} */ path) => others[path] ?? (path.includes("changed") ? changed : blank);
  const url = pageOf(folder, report, pictureAt, PROGRAM);
  await page.goto(url);
  return url;
}

/**
 * The picture has one mark, whose centre is at these fractions of it.
 * @param {ReturnType<typeof page.locator>} picture
 * @param {number} x
 * @param {number} y
 */
async function assertMarked(picture, x, y) {
  const [mark, whole] = [await picture.locator(".mark").boundingBox(), await picture.boundingBox()];
  assert(mark && whole);
  const centre = [
    (mark.x + mark.width / 2 - whole.x) / whole.width,
    (mark.y + mark.height / 2 - whole.y) / whole.height,
  ];
  assert(Math.hypot(centre[0] - x, centre[1] - y) < 0.01, `the mark is at ${centre}`);
}

/**
 * No view is wider than a phone, with its folds open.
 * @param {string} url
 */
async function tourNarrowly(url, check = async () => {}) {
  await page.setViewportSize({ width: 375, height: 700 });
  const assertFits = async () => {
    await check();
    await page.evaluate(() => document.querySelectorAll("details").forEach((fold) => (fold.open = true)));
    await expect(page.locator("details > div:empty")).toHaveCount(0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375, page.url());
  };
  for (const view of VIEWS) {
    await page.goto(`${url}#${view}`);
    await expect(page.locator("[aria-current=page]")).toHaveAttribute("href", `#${view}`);
    await assertFits();
    if (view === "flow" || view === "run") continue;
    await page.locator(".entry").first().click();
    await expect(title).toBeVisible();
    await assertFits();
  }
}

try {
  await checks[process.argv[2]]();
} finally {
  await browser.close();
  assert.deepEqual(mishaps, []);
}
