import { defineConfig } from "@playwright/test";

export default defineConfig({
  testMatch: "*.spec.mjs",
  globalSetup: "./support/build.mjs",
  outputDir: "test-results",
  // Each test starts its own anvil and app, and an app may need a fixed port.
  workers: 1,
  timeout: 300_000,
  use: {
    viewport: { width: 1280, height: 900 },
    locale: "en-US",
    actionTimeout: 20_000,
    // A service worker's requests would pass the routes by.
    serviceWorkers: "block",
    // Playwright's own browser, unless CHROMIUM has the path of another.
    launchOptions: { executablePath: process.env.CHROMIUM },
  },
});
