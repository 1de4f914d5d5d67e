/**
 * A wallet over anvil's unlocked first account. It runs in the page, so it can use nothing from this module.
 * One WebSocket carries its requests, which spares each a CORS preflight and a trip through Playwright.
 * @param {{ socketUrl: string, account: string, confirmations: number }} options
 */
export function injectWallet({ socketUrl, account, confirmations }) {
  const socket = new WebSocket(socketUrl);
  const opened = new Promise((resolve) => socket.addEventListener("open", resolve));
  /** @type {Map<number, (response: any) => void>} */
  const waiting = new Map();
  let lastId = 0;
  socket.addEventListener("message", ({ data }) => {
    const response = JSON.parse(data);
    waiting.get(response.id)?.(response);
    waiting.delete(response.id);
  });

  /**
   * @param {string} method
   * @param {unknown[]} params
   * @returns {Promise<any>}
   */
  async function askNode(method, params) {
    await opened;
    const id = ++lastId;
    socket.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    const { result, error } = await new Promise((resolve) => waiting.set(id, resolve));
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** @param {{ method: string, params?: unknown[] }} request */
  async function request({ method, params = [] }) {
    if (method === "eth_accounts" || method === "eth_requestAccounts") return [account];
    if (method !== "eth_sendTransaction") return askNode(method, params);
    // A library that misses the receipt on its first look waits seconds for its second, so mine before answering.
    const receipt = await askNode("eth_sendTransactionSync", params);
    if (confirmations > 1) await askNode("anvil_mine", [confirmations - 1]);
    return receipt.transactionHash;
  }

  const provider = {
    request,
    on() {},
    removeListener() {},
    enable: () => request({ method: "eth_requestAccounts" }),
    /** @param {{ id: number, method: string }} payload */
    send({ id, method }) {
      if (method !== "eth_accounts") throw new Error(`${method} needs a callback.`);
      return { jsonrpc: "2.0", id, result: [account] };
    },
    /**
     * @param {{ id: number, method: string, params?: unknown[] }} payload
     * @param {(error: unknown, response?: object) => void} done
     */
    sendAsync(payload, done) {
      request(payload).then((result) => done(null, { jsonrpc: "2.0", id: payload.id, result }), done);
    },
  };

  const info = { uuid: crypto.randomUUID(), name: "Baseline", icon: "data:image/svg+xml,<svg/>", rdns: "invalid.baseline" };
  const announce = () => dispatchEvent(new CustomEvent("eip6963:announceProvider", { detail: { info, provider } }));
  addEventListener("eip6963:requestProvider", announce);
  announce();
  const Web3 = Reflect.get(window, "Web3");
  Object.assign(window, { ethereum: provider }, Web3 && { web3: new Web3(provider) });
}
