// Puts the cases of conformance.json to the wallet of exported tests, and checks the two providers in front of wallets.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { runInNewContext } from "node:vm";

const ACCOUNT = "0xf39fd6e51aad88f6f4ce6ab8827279cfffb92266";
const ORIGIN = "https://app.example";

/** @param {string} path */
const locate = (path) => fileURLToPath(new URL(path, import.meta.url));
/** @param {string} path */
const read = (path) => readFileSync(locate(path), "utf8");

// The support files load only from within an export.
const folder = mkdtempSync(join(tmpdir(), "sungari-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
cpSync(locate("../../../export/support"), join(folder, "support"), { recursive: true });
writeFileSync(join(folder, "project.json"), JSON.stringify({ root: locate("../../../..") }));
writeFileSync(join(folder, "records.json"), "{}");
const [{ Chain }, { Node }, { installProvider }, { Wallet }] = await Promise.all(
  ["chain", "node", "provider", "wallet"].map((name) => import(join(folder, "support", `${name}.mjs`))),
);

/** @param {Wallet} wallet */
async function checkProviders(wallet) {
  const location = { origin: ORIGIN };
  const bridge = { ask: (_, request) => wallet.respond(request) };
  const ours = { CustomEvent, Event, addEventListener() {} };
  const chance = { uuid: crypto.randomUUID.bind(crypto) };
  const real = { Promise, queueMicrotask };
  const scope = { ours, bridge, chance, location, real };
  runInNewContext(`${read("../../../browser/page/wallet.js")}; wallet.install(ours)`, scope);

  const window = { track: (answer) => answer, askWallet: (text) => wallet.respond(JSON.parse(text)) };
  const globals = { window, location, state: wallet.state, queueMicrotask, addEventListener() {} };
  runInNewContext(`(${installProvider})(state)`, globals);

  for (const { ethereum } of [ours, window]) {
    assert.equal((await ethereum.request({ method: "wallet_getPermissions" }))[0].invoker, ORIGIN);
    for (const request of [undefined, "eth_accounts", { method: "eth_getBalance", params: ACCOUNT }])
      await assert.rejects(ethereum.request(request), { code: -32600 });
    // A missing callback that was called would throw, and so end this process.
    ethereum.sendAsync([{ method: "eth_chainId" }]);
    await new Promise((resolve) => ethereum.sendAsync({ method: "eth_chainId" }, resolve));
    assert.equal(ethereum.removeAllListeners(), ethereum);
  }
}

const genesis = { id: 31337, hardfork: "prague", genesisTime: 1_700_000_000, firstBlock: 0 };
const chain = await Chain.start(genesis);
try {
  await chain.mine(1);
  const wallet = new Wallet(new Node(chain, { ...genesis, accounts: [ACCOUNT] }), async () => {});
  await wallet.change({ isConnected: true });
  for (const { about, method, params, result, code } of JSON.parse(read("conformance.json"))) {
    // There, anvil holds the keys.
    if (/TypedData|Recover|crypt/.test(method)) continue;
    const response = await wallet.respond({ method, params });
    assert.deepEqual([about, response.result, response.error?.code], [about, result, code]);
  }
  await checkProviders(wallet);
} finally {
  await chain.stop();
}
