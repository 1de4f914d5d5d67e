// Lets settling see the page's requests. JSON-RPC over `fetch` takes the bridge, which is several times quicker than
// the fence; the fence answers all other JSON-RPC from the same node.
/* exported network */

const network = (() => {
  const RPC = /^\s*[[{].*"method"\s*:\s*"(eth|net|web3)_/s;
  const PING = "__sungariPing";
  /** @type {Map<WebSocket, (() => void)[]>} The sockets that carry JSON-RPC, and their unanswered requests. */
  const sockets = new Map();

  /** @param {unknown} body */
  function rpcIn(body) {
    const text = ArrayBuffer.isView(body) ? new TextDecoder().decode(body) : body;
    try {
      return typeof text === "string" && RPC.test(text) ? real.parse(text) : null;
    } catch {
      return null;
    }
  }

  /** @param {unknown} url */
  const withoutQuery = (url) => String(url).split("?")[0];

  /**
   * @param {WebSocket} socket
   * @param {MessageEvent} event
   */
  function receive(socket, event) {
    if (typeof event.data !== "string" || event.data.includes('"eth_subscription"')) return;
    if (event.data.includes(PING)) event.stopImmediatePropagation();
    sockets.get(socket)?.shift()?.();
  }

  /** @param {Realm} realm */
  function installSockets(realm) {
    realm.WebSocket = new Proxy(realm.WebSocket, {
      construct(target, parameters, subclass) {
        const socket = Reflect.construct(target, parameters, subclass);
        work.trackUntil(socket, ["open", "close"], withoutQuery(socket.url));
        socket.addEventListener("message", (/** @type {MessageEvent} */ event) => receive(socket, event));
        socket.addEventListener("close", () => {
          for (const end of sockets.get(socket) ?? []) end();
          sockets.delete(socket);
        });
        return socket;
      },
    });
    wrap(realm.WebSocket.prototype, "send", (original, socket, [data]) => {
      original.call(socket, data);
      if (socket.readyState !== socket.OPEN || !rpcIn(data)) return;
      sockets.set(socket, [...(sockets.get(socket) ?? []), work.beginPatiently(socket.url)]);
    });
  }

  /** @param {Realm} realm */
  function install(realm) {
    const { Response } = realm;
    /** @param {unknown} answer */
    const respond = (answer) =>
      new Response(toJson(answer), { headers: { "content-type": "application/json" } });
    wrap(realm, "fetch", (original, _, [resource, options]) => {
      const request = rpcIn(options?.body);
      if (request) return bridge.ask("network", request).then(respond);
      return work.track(original.call(realm, resource, options), withoutQuery(resource?.url ?? resource));
    });
    /** @type {WeakMap<XMLHttpRequest, string>} */
    const urls = new WeakMap();
    wrap(realm.XMLHttpRequest.prototype, "open", (original, self, parameters) => {
      urls.set(self, withoutQuery(parameters[1]));
      return original.apply(self, parameters);
    });
    wrap(realm.XMLHttpRequest.prototype, "send", (original, self, parameters) => {
      original.apply(self, parameters);
      if (self.readyState !== self.DONE) work.trackUntil(self, ["loadend"], urls.get(self) ?? "request");
    });
    installSockets(realm);
  }

  // The answer comes after the notifications that are on their way, so waiting for it waits for them.
  function pingSockets() {
    for (const socket of sockets.keys())
      socket.send(toJson({ jsonrpc: "2.0", id: PING, method: "net_version" }));
  }

  return { install, pingSockets, hasSockets: () => sockets.size > 0 };
})();
