use std::fs;

use crate::support::Sandbox;

/// Serves the page, counts what it is told, and says whether the chain has as many deposits.
const SERVER: &str = "let told = 0;
    require('http').createServer(async (request, response) => {
        if (request.url === '/') return response.end(require('fs').readFileSync('site/index.html'));
        if (request.url === '/reset') told = 0;
        if (request.url !== '/tell') return response.end();
        const body = JSON.stringify({ method: 'eth_getLogs', params: [{ fromBlock: '0x0' }] });
        const { result } = await (await fetch('http://127.0.0.1:8545', { method: 'POST', body })).json();
        require('fs').appendFileSync(process.argv[2], `${result.length > told ? ++told : told} ${result.length}\n`);
        response.end();
    }).listen(process.env.PORT, '127.0.0.1');";

#[test]
fn a_back_end_sees_the_pages_chain_and_is_reset_with_it() {
    let sandbox = Sandbox::ledger(r#"<button onclick="deposit(1).then(() => fetch('/tell'))">Deposit</button>"#);
    sandbox.write("project/server.js", SERVER);
    sandbox.write("project/reset.js", "fetch(`http://127.0.0.1:${process.env.PORT}/reset`);");
    let told = sandbox.path("told");
    sandbox
        .configure_app(&format!("command = 'PORT=$PORT node server.js {}'\nreset = 'node reset.js'", told.display()));
    let run = sandbox.run("run --max-actions 40 --workers 2").finished();
    assert!(run.stderr.contains("workers 1"), "{}", run.stderr);

    let told = fs::read_to_string(told).unwrap();
    let pairs: Vec<_> = told.lines().filter_map(|line| line.split_once(' ')).collect();
    assert!(pairs.iter().all(|(counted, on_chain)| counted == on_chain), "{told}");
    assert!(pairs.windows(2).any(|pair| pair[1].0 < pair[0].0), "the chain never went back: {told}");
}
