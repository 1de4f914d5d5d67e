use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use sungari_node::Server;
use sungari_project::{Config, Options, Setup};

use crate::limit::Limit;
use crate::progress;
use crate::terminal::{print, say};

/// Serves the chain of the set-up until a signal comes.
pub fn serve(dir: &Path, port: u16, started: Instant) -> Result<()> {
    let (limit, config) = (Limit::new(None, started)?, Config::load_chain(dir)?);
    progress::show_recognised(&config);
    let options = Options { genesis_time: None, is_fresh: false, should_stop: &|| limit.is_reached() };
    let setup = progress::during("Setting up", || Setup::run(&config, options))?;
    progress::warn(&setup.warnings);
    let server = Server::start(setup.node.clone(), port)?;

    let chain = setup.node.lock().chain().clone();
    for address in chain.state().contracts() {
        let contract = chain.state().code(address).and_then(|code| setup.artifacts.identify(&code.bytes, false));
        say(&format!("{address} {}", contract.map_or("(no artifact)", |contract| &contract.name)));
    }
    say(&format!("Serving chain {} over HTTP and WebSocket. Ctrl-C ends it.", chain.settings().chain_id));
    print(&format!("{}\n", server.url()))?;
    while !limit.is_reached() {
        let mut node = setup.node.lock();
        node.check_upstream()?;
        node.take_activity();
        drop(node);
        thread::sleep(Duration::from_millis(50));
    }
    Ok(())
}
