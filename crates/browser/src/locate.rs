use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

/// The headless shell comes first: it starts and reloads several times faster than a full browser.
const SHELLS: [&str; 2] = ["chromium-headless-shell", "chrome-headless-shell"];
const BROWSERS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "microsoft-edge",
    "microsoft-edge-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
];

/// Finds an installed browser of the Chromium family.
pub fn locate() -> Result<PathBuf> {
    named()?.or_else(headless_shell).or_else(full_browser).context(
        "no browser was found. Install one with `apt-get install chromium-headless-shell` or \
         `npx playwright install chromium-headless-shell`, or name a Chromium, Chrome or Edge in SUNGARI_BROWSER.",
    )
}

/// Like [`locate`], for a browser that can open a window.
pub fn locate_headed() -> Result<PathBuf> {
    let is_full = |program: &PathBuf| !program.file_name().unwrap_or_default().to_string_lossy().contains("headless");
    named()?.filter(is_full).or_else(full_browser).context(
        "no browser that can open a window was found. Install one with `apt-get install chromium` or \
         `npx playwright install chromium`, or name a Chromium, Chrome or Edge in SUNGARI_BROWSER.",
    )
}

fn named() -> Result<Option<PathBuf>> {
    let Some(named) = env::var_os("SUNGARI_BROWSER").filter(|named| !named.is_empty()) else { return Ok(None) };
    which::which(&named).ok().map(Some).with_context(|| {
        format!(
            "SUNGARI_BROWSER names {}, which is not a program. Set it to a Chromium, Chrome or Edge, or unset it.",
            named.display()
        )
    })
}

fn headless_shell() -> Option<PathBuf> {
    installed(&SHELLS)
        .or_else(|| playwright_copy("chromium_headless_shell-", &["chrome-headless-shell", "headless_shell"]))
}

fn full_browser() -> Option<PathBuf> {
    installed(&BROWSERS).or_else(|| playwright_copy("chromium-", &["chrome", "Chromium.app/Contents/MacOS/Chromium"]))
}

fn installed(names: &[&str]) -> Option<PathBuf> {
    names.iter().find_map(|name| which::which(name).ok())
}

/// Playwright keeps its browsers as `CACHE/NAME-REVISION/PLATFORM/PROGRAM`.
fn playwright_copy(prefix: &str, programs: &[&str]) -> Option<PathBuf> {
    let home = env::home_dir().unwrap_or_default();
    let caches = env::var_os("PLAYWRIGHT_BROWSERS_PATH")
        .map(PathBuf::from)
        .into_iter()
        .chain([home.join(".cache/ms-playwright"), home.join("Library/Caches/ms-playwright")]);
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
    caches
        .flat_map(entries)
        .filter(|release| release.file_name().to_string_lossy().starts_with(prefix))
        .flat_map(|release| entries(release.path()))
        .flat_map(|platform| programs.iter().map(move |program| platform.path().join(program)))
        .filter(|program| program.is_file())
        .max()
}
