//! The stage with a real Chromium. `node scripts/build-fixtures.mjs` builds the pages that these tests need.

mod checkpoints;
mod clock;
mod controls;
mod fence;
mod libraries;
mod locate;
mod navigation;
mod site;
mod wallet;
