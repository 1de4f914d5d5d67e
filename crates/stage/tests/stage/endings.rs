//! What the libraries make of each end that a transaction can come to.

use std::fs;
use std::path::Path;

use sungari_model::{Action, Ending, Fate};

use crate::libraries::connected;
use crate::site::{Plan, Site};

const FIXTURES: [&str; 5] = ["ethers", "ethers5", "react-viem", "viem-http", "web3"];

fn send(fixture: &str, fate: Fate) -> Site {
    let mut site = connected(fixture);
    site.fill("Amount", "5");
    site.perform(Action::Decide { fate });
    site.click("Send");
    site
}

fn end(fixture: &str, ending: Ending) -> Site {
    let mut site = send(fixture, Fate::Pending);
    site.perform(Action::Wait { milliseconds: 5000 });
    site.expect("Sending");
    site.perform(Action::Resolve { ending });
    site
}

fn linger(site: &mut Site, blocks: u64) {
    for _ in 0..2 {
        site.perform(Action::Mine { blocks: blocks / 2 });
        site.perform(Action::Wait { milliseconds: 15_000 });
    }
}

#[track_caller]
fn expect_part(site: &Site, part: &str) {
    let text = &site.stage.page().text;
    assert!(text.iter().any(|line| line.contains(part)), "no {part:?} in {text:?}");
}

/// The page can go on from here, and the chain holds `total` before it does.
#[track_caller]
fn expect_total(site: &mut Site, total: u64) {
    site.perform(Action::Reload);
    site.click("Connect");
    site.fill("Amount", "100");
    site.click("Send");
    site.expect(&format!("Total: {}", total + 100));
}

#[test]
fn all_notice_a_revert() {
    for fixture in FIXTURES {
        let mut site = send(fixture, Fate::Reverted);
        expect_part(&site, if fixture == "ethers5" { "Failed: transaction failed" } else { "reverted" });
        expect_total(&mut site, 0);
    }
}

#[test]
fn all_notice_a_late_block() {
    for fixture in FIXTURES {
        let site = end(fixture, Ending::Mined);
        site.expect("Confirmed 1");
        site.expect("Total: 5");
    }
}

#[test]
fn a_dropped_transaction_is_awaited_until_the_next_takes_its_nonce() {
    for fixture in FIXTURES {
        let mut site = end(fixture, Ending::Dropped);
        linger(&mut site, 4);
        site.expect("Sending");
        expect_total(&mut site, 0);
    }
}

#[test]
fn all_go_on_after_a_reorganisation() {
    for fixture in FIXTURES {
        let mut site = send(fixture, Fate::Mined);
        site.expect("Total: 5");
        site.perform(Action::Resolve { ending: Ending::Reorganised });
        site.fill("Amount", "7");
        site.click("Send");
        site.expect("Confirmed 2");
        site.expect("Total: 7");
    }
}

#[test]
fn ethers5_names_the_replacement() {
    expect_part(&end("ethers5", Ending::SpedUp), r#"reason="repriced""#);
    expect_part(&end("ethers5", Ending::Cancelled), r#"reason="cancelled""#);
}

/// Its `Contract` forgets the block to search from (contract/wrappers.ts), so only a signer's response can tell.
#[test]
fn ethers_names_the_replacement_to_a_signer() {
    let library = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules/ethers/dist/ethers.umd.min.js");
    let page = r#"<script src="ethers.js"></script><script>
        on("Other", () => deposit(2));
        on("Send", async () => {
            const signer = await new ethers.BrowserProvider(ethereum).getSigner();
            const response = await signer.sendTransaction({ to: ethers.ZeroAddress, value: 1 });
            await response.wait().catch(({ reason }) => say(reason));
        });</script>"#;
    let mut site = Plan::files(&[("index.html", page), ("ethers.js", &fs::read_to_string(library).unwrap())]).open();
    for (ending, reason) in
        [(Ending::SpedUp, "repriced"), (Ending::Cancelled, "cancelled"), (Ending::Dropped, "replaced")]
    {
        site.stage.restart().unwrap();
        site.perform(Action::Decide { fate: Fate::Pending });
        site.click("Send");
        site.perform(Action::Resolve { ending });
        if ending == Ending::Dropped {
            site.click("Other");
            site.perform(Action::Wait { milliseconds: 5000 });
        }
        site.expect(reason);
    }
}

#[test]
fn viem_takes_the_replacements_receipt() {
    for fixture in ["react-viem", "viem-http"] {
        for (ending, total) in [(Ending::SpedUp, "Total: 5"), (Ending::Cancelled, "Total: 0")] {
            let mut site = end(fixture, ending);
            linger(&mut site, 2);
            site.expect("Confirmed 1");
            site.expect(total);
        }
    }
}

#[test]
fn web3_gives_up_on_a_hash_that_is_never_mined() {
    for (ending, total) in [(Ending::SpedUp, 5), (Ending::Cancelled, 0), (Ending::Dropped, 0)] {
        let mut site = end("web3", ending);
        linger(&mut site, 60);
        expect_part(&site, "was not mined within");
        expect_total(&mut site, total);
    }
}
