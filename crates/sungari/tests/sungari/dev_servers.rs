//! Pages whose server is slow at first, as one is that compiles them on demand.

use std::fs;

use crate::support::Sandbox;

/// Takes longer over a route than an action may take, once. It notes how its bundle is asked for.
const SERVER: &str = r#"const fs = require('fs');
    let delay = 6000;
    const map = { version: 3, sources: [process.cwd() + '/src/help.js'], names: [], mappings: 'AAAA' };
    const bundle = `function help() { missing(); }\n//# sourceMappingURL=data:application/json;base64,${btoa(JSON.stringify(map))}`;
    require('http').createServer(({ url, headers }, response) => {
        if (url === '/') return response.end(fs.readFileSync('site/index.html'));
        if (url.startsWith('/forms')) {
            setTimeout(() => response.end('<button onclick="deposit(1)">Deposit</button>'), delay);
            return delay = 0;
        }
        const isKnown = headers['if-none-match'] === '"1"';
        if (url === '/bundle.js') fs.appendFileSync(process.argv[2], `${isKnown} ${headers['accept-encoding']}\n`);
        response.writeHead(isKnown ? 304 : 200, { etag: '"1"', 'cache-control': 'no-store', 'content-type': 'text/javascript' });
        response.end(bundle);
    }).listen(process.env.PORT, '127.0.0.1');"#;

/// The link is in a dialog that is made of styles alone.
const PAGE: &str = r#"<script src="/bundle.js"></script>
    <style>
        #latch { opacity: 0; position: fixed; width: 0; height: 0 }
        .layer { position: fixed; inset: 0; visibility: hidden }
        #latch:checked + .layer { visibility: visible }
    </style>
    <button onclick="help()">Help</button><label for="latch">Menu</label><input type="checkbox" id="latch">
    <div class="layer"><input style="width: 0; height: 0; padding: 0; border: 0"><label for="latch">✕</label>
        <a href="/forms" onclick="event.preventDefault();
            fetch('/forms?part').then((it) => it.text()).then((html) => this.outerHTML = html)">Forms</a>
    </div>"#;

#[test]
fn a_slow_route_is_waited_for_and_a_bundle_is_fetched_once() {
    let sandbox = Sandbox::ledger(&format!("<meta charset=utf-8>{PAGE}"));
    sandbox.write("project/server.js", SERVER);
    let asked = sandbox.path("asked");
    sandbox.configure_app(&format!("command = 'PORT=$PORT node server.js {}'", asked.display()));
    let run = sandbox.run("run --max-actions 70 --verbose").finished();
    assert!(run.ran("emit Deposited"), "{}", run.stderr);
    assert!(run.stderr.contains(r#"click generic "Menu""#) && !run.stderr.contains(" type "), "{}", run.stderr);

    let asked = fs::read_to_string(asked).unwrap();
    assert!(asked.contains("true undefined") && !asked.contains("gzip"), "{asked}");
    let error = run.findings().into_iter().find(|finding| finding["kind"] == "page-error").expect(&run.stdout);
    assert_eq!(error["page_source"]["path"], "src/help.js");
}

#[test]
fn what_shows_only_while_an_answer_is_late_is_no_finding() {
    let sandbox = Sandbox::ledger(
        r#"<p id="price">Price: undefined</p>
        <script>fetch("/price").then((it) => it.text()).then((it) => price.textContent = `Price: ${it}`)</script>"#,
    );
    let server = "let prices = 0;
        require('http').createServer(({ url }, response) => {
            if (url !== '/price') response.end(require('fs').readFileSync('site/index.html'));
            else if (prices++ > 0) response.end(process.argv[2]);
        }).listen(process.env.PORT, '127.0.0.1');";
    sandbox.write("project/server.js", server);
    let finding = r#"{ "version": 1, "id": "0", "kind": "broken-value", "cause": "undefined", "title": "", "probe": "watch",
        "seed": 1, "genesis_time": 1767225600, "actions": [], "entry": [], "steps": [] }"#;
    sandbox.write("project/finding.json", finding);
    for (price, status) in [("7", 0), ("undefined", 1)] {
        sandbox.configure_app(&format!("command = 'PORT=$PORT node server.js {price}'"));
        let replay = sandbox.run("replay finding.json");
        assert_eq!(replay.status, Some(status), "{}{}", replay.stdout, replay.stderr);
    }
}
