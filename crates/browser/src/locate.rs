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
    if let Some(named) = env::var_os("SUNGARI_BROWSER").filter(|named| !named.is_empty()) {
        return which::which(&named).ok().with_context(|| {
            format!(
                "SUNGARI_BROWSER names {}, which is not a program. Set it to a Chromium, Chrome or Edge, or unset it.",
                named.display()
            )
        });
    }
    let installed = |names: &[&str]| names.iter().find_map(|name| which::which(name).ok());
    installed(&SHELLS)
        .or_else(|| playwright_copy("chromium_headless_shell-", &["chrome-headless-shell", "headless_shell"]))
        .or_else(|| installed(&BROWSERS))
        .or_else(|| playwright_copy("chromium-", &["chrome", "Chromium.app/Contents/MacOS/Chromium"]))
        .context(
            "no browser was found. Install one with `apt-get install chromium-headless-shell` or \
             `npx playwright install chromium-headless-shell`, or name a Chromium, Chrome or Edge in SUNGARI_BROWSER.",
        )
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
