// Sends one transaction for each fate with the library named on the command line, and reports what it made of them.
// Each line of stdout is a request to the test, and each line of stdin is its response.
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [library, from, to, data] = process.argv.slice(2);
const POLL_MILLISECONDS = 20;

/** @type {((line: string) => void)[]} */
const listeners = [];
createInterface({ input: process.stdin }).on("line", (line) => listeners.shift()?.(line)).on("close", process.exit);
let receiptRequests = 0;

/** @param {{ method: string, params?: unknown }} request */
async function request({ method, params }) {
  if (method === "eth_getTransactionReceipt") receiptRequests += 1;
  console.log(JSON.stringify({ method, params }));
  const { result, error } = JSON.parse(await new Promise((resolve) => listeners.push(resolve)));
  if (error) throw Object.assign(new Error(error.message), error);
  return result;
}

/** @param {any} error */
function describeEthersError(error) {
  return error.code === "TRANSACTION_REPLACED" ? error.reason : error.code;
}

/** @type {Record<string, () => Promise<() => Promise<string>>>} Each makes a function that sends and waits. */
const senders = {
  async ethers5() {
    const { ethers } = await import("ethers5");
    const provider = new ethers.providers.Web3Provider({ request });
    provider.pollingInterval = POLL_MILLISECONDS;
    const sent = () => provider.getSigner().sendTransaction({ to, data });
    return () => sent().then((response) => response.wait()).then(() => "success", describeEthersError);
  },
  async ethers6() {
    const { BrowserProvider } = await import("ethers");
    const options = { pollingInterval: POLL_MILLISECONDS, cacheTimeout: -1 };
    const signer = await new BrowserProvider({ request }, undefined, options).getSigner();
    const sent = () => signer.sendTransaction({ to, data });
    return () => sent().then((response) => response.wait()).then(() => "success", describeEthersError);
  },
  async viem() {
    const { createWalletClient, custom, publicActions } = await import("viem");
    const transport = custom({ request }, { retryCount: 0 });
    const client = createWalletClient({ transport, pollingInterval: POLL_MILLISECONDS }).extend(publicActions);
    const send = async () => {
      const gas = await client.estimateGas({ account: from, to, data });
      const hash = await client.sendTransaction({ account: from, to, data, gas, chain: null });
      let reason;
      const receipt = await client.waitForTransactionReceipt({ hash, onReplaced: (by) => (reason = by.reason) });
      return reason ?? receipt.status;
    };
    return () => send().catch((error) => error.cause.name);
  },
  async web3() {
    const { eth } = new (await import("web3")).Web3({ request });
    eth.transactionPollingInterval = POLL_MILLISECONDS;
    eth.transactionReceiptPollingInterval = POLL_MILLISECONDS;
    return () => eth.sendTransaction({ from, to, data }).then(() => "success", (error) => error.name);
  },
};

const send = await senders[library]();
// The test ends this process when it has no more trials.
for (;;) {
  await request({ method: "test_begin" });
  receiptRequests = 0;
  let outcome;
  let isResolved = false;
  send().then((result) => (outcome = result));
  while (!outcome) {
    await sleep(POLL_MILLISECONDS);
    // By its third request for the receipt, each library has seen the transaction pending.
    const isDue = !isResolved && receiptRequests >= 3;
    await request({ method: isDue ? "test_resolve" : "test_mine" });
    isResolved ||= isDue;
  }
  await request({ method: "test_end", params: [outcome] });
}
