//! The stage with a real Chromium. `node scripts/build-fixtures.mjs` builds the pages that these tests need.

mod checkpoints;
mod clock;
mod controls;
mod endings;
mod evidence;
mod fates;
mod fence;
mod launch;
mod libraries;
mod locate;
mod navigation;
mod platform;
mod server;
mod site;
mod trusted;
mod unruly;
mod waits;
mod wallet;
