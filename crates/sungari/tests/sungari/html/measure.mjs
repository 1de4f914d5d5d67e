// Times the opening of a large report: node measure.mjs PROGRAM OUT, where OUT is a run's folder, for its pictures.

import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { chromium } from "playwright-core";
import { pageOf, sampleReport } from "./sample.mjs";

const ROUNDS = 5;

const [program, out] = process.argv.slice(2);
const names = readdirSync(join(out, "findings"));
let made = 0;

/**
 * Decoders ignore the path at its end, which makes it unlike any other.
 * @param {string} path
 */
function pictureAt(path) {
  const alike = names.filter((name) => extname(name) === extname(path));
  return Buffer.concat([readFileSync(join(out, "findings", alike[made++ % alike.length])), Buffer.from(path)]);
}

/**
 * In milliseconds from the start of the navigation.
 * @param {string} url
 */
async function measure(url) {
  const browser = await chromium.launch({ executablePath: process.env.SUNGARI_BROWSER });
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.addInitScript(() => {
    const onLoad = (/** @type {Event} */ event) => performance.mark(event.target instanceof Image ? "still" : "other");
    document.addEventListener("load", onLoad, true);
  });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.goto(url);
  await page.locator(".film img[src]").nth(5).waitFor();
  const times = await page.evaluate(async () => {
    await Promise.all([...document.querySelectorAll(".film img")].map((image) => image.decode()));
    const [navigation] = performance.getEntriesByType("navigation");
    const [paint] = performance.getEntriesByName("first-contentful-paint");
    const still = performance.getEntriesByName("still")[5];
    return { "first finding": paint.startTime, "its film": still.startTime, "whole file": navigation.duration };
  });
  const { metrics } = await session.send("Performance.getMetrics");
  await browser.close();
  return { ...times, "CPU time of the page": metrics.find(({ name }) => name === "ProcessTime").value * 1000 };
}

const folder = mkdtempSync(join(tmpdir(), "sungari-page-"));
try {
  const url = pageOf(folder, sampleReport(200, 100), pictureAt, program);
  console.log(`${made} pictures, ${Math.round(statSync(new URL(url)).size / 1e6)} MB`);
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await measure(url));
  for (const name of Object.keys(rounds[0])) {
    const seconds = rounds.map((round) => (round[name] / 1000).toFixed(2)).sort((one, other) => one - other);
    console.log(`${name}: median ${seconds[ROUNDS >> 1]} s, from ${seconds[0]} to ${seconds.at(-1)}`);
  }
} finally {
  rmSync(folder, { recursive: true });
}
