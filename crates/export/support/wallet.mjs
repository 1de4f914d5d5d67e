// The wallet: its account, chain and keys, what its user decides, and what the page has asked of it.

import { createECDH, createHmac, createPrivateKey, createPublicKey, diffieHellman, pbkdf2Sync } from "node:crypto";
import { Batches } from "./batches.mjs";
import { Chain, failure, hex } from "./chain.mjs";
import { Node } from "./node.mjs";

/**
 * @typedef {{ id?: unknown, method: string, params?: any[] }} Request
 * @typedef {{ filter: string, isForBlocks: boolean, tell: (params: object) => unknown }} Subscription
 * @typedef {import("./provider.mjs").News} News
 */

const PROMPT = /^(eth_sendTransaction|eth_sign|personal_sign|wallet_sendCalls)/;
const USES_KEY = /^(eth_(sign|signTypedData(_v[134])?|getEncryptionPublicKey|decrypt)|personal_sign)$/;
const ADDRESS = /^0x[\da-f]{40}$/i;
const LOCAL_HOSTS = ["localhost", "127.0.0.1"];

/** @param {string} message */
const invalid = (message) => failure(-32602, message);

export class Wallet {
  /** How often the page has asked to estimate, sign or send. */
  attempts = 0;
  /** How many requests the page has made, and how many of them wait for the user. */
  requests = 0;
  held = 0;
  /** @type {string[]} The requests to send or sign that came while the wallet was on another chain than the app's. */
  promptsOnOtherChains = [];
  /** @type {number[]} */
  askedChains = [];
  #account = 0;
  #isConnected = false;
  #refusesSwitches = false;
  #chainId;
  #knownChains;
  /** @type {Map<number, Node>} An empty one for each other chain. */
  #others = new Map();
  #batches = new Batches();
  #signer;
  /** @type {Subscription[]} */
  #subscriptions = [];
  /** @type {Promise<unknown>} Requests are answered one at a time. */
  #turn = Promise.resolve();
  /** @type {Promise<unknown> | undefined} */
  #absence;

  /**
   * @param {Node} node
   * @param {(news: News) => Promise<void>} tell Reaches the provider in the page.
   */
  constructor(node, tell) {
    this.node = node;
    this.tell = tell;
    this.accounts = node.setUp.accounts.map((account) => account.toLowerCase());
    this.#signer = new Signer(node);
    this.#chainId = node.setUp.id;
    this.#knownChains = new Set([this.#chainId, 1, 11155111]);
  }

  /**
   * The transactions that the page has asked for since the last click or key press, whatever became of them.
   * @param {string} [name] Of the function.
   */
  sent(name) {
    return this.node.recent.filter(({ call }) => !name || call === name);
  }

  /**
   * The same for one function, with the calls and estimates that tried it out.
   * @param {string} name
   */
  tried(name) {
    return this.node.all.slice(this.node.lastClick).filter(({ call }) => call === name);
  }

  /** The transactions since the last click that ran on the chain as they were. */
  mined() {
    return this.node.recent.filter(({ isMined }) => isMined);
  }

  /**
   * How each call, estimate and transaction of a function has ended in this test.
   * @param {string} name
   */
  outcomes(name) {
    return this.node.all.filter(({ call }) => call === name).map(({ outcome }) => outcome);
  }

  /**
   * Says what becomes of one transaction of the next step. The others are mined.
   * @param {import("./node.mjs").Fate} fate
   */
  decide(fate) {
    this.node.fates.push(fate);
  }

  get state() {
    const accounts = this.#isConnected ? [this.accounts[this.#account]] : [];
    const networkId = this.#isAtHome ? this.node.setUp.networkId : this.#chainId;
    return { accounts, chainId: hex(this.#chainId), networkVersion: String(networkId) };
  }

  /** @param {{ account?: number, isConnected?: boolean, chainId?: number, refusesSwitches?: boolean }} change */
  async change({ account = this.#account, isConnected = this.#isConnected, chainId = this.#chainId, refusesSwitches }) {
    [this.#account, this.#isConnected, this.#chainId] = [account, isConnected, chainId];
    this.#refusesSwitches = refusesSwitches ?? this.#refusesSwitches;
    this.#knownChains.add(chainId);
    await this.tell({ state: this.state });
  }

  /**
   * Leaves the wallet's prompts unanswered during a task.
   * @param {() => Promise<void>} task
   */
  async awayDuring(task) {
    await (this.#absence = task());
    this.#absence = undefined;
  }

  /**
   * Does something to the chain between two requests, and tells the subscribers.
   * @template T
   * @param {() => Promise<T>} task
   */
  inTurn(task) {
    const done = this.#turn.then(task);
    this.#turn = done.then(() => this.#notify()).catch(() => {});
    return done;
  }

  /**
   * @param {Request} request
   * @param {Subscription["tell"]} [socket] Takes the notifications, if the request went round the wallet.
   */
  async respond({ id, method, params = [] }, socket) {
    this.requests++;
    if (PROMPT.test(method) || /^eth_(estimateGas|sendRaw)/.test(method)) this.attempts++;
    if (!socket && this.#absence && PROMPT.test(method)) {
      this.held++;
      await this.#absence.finally(() => this.held--);
    }
    const answer = async () => {
      if (method === "eth_subscribe") return this.#subscribe(params, socket ?? ((message) => this.tell({ message })));
      if (socket && method.startsWith("eth_signTypedData"))
        return this.#signer.answer(method, params, this.node.setUp.id);
      if (method !== "eth_unsubscribe") return socket ? this.node.answer(method, params) : this.#answer(method, params);
      this.#subscriptions = this.#subscriptions.filter(({ filter }) => filter !== params[0]);
      return true;
    };
    return this.inTurn(answer).then(
      (result) => ({ jsonrpc: "2.0", id, result: result ?? null }),
      ({ code = -32603, message, data }) => ({ jsonrpc: "2.0", id, error: { code, message, data } }),
    );
  }

  async close() {
    for (const { chain } of this.#others.values()) await chain.stop();
  }

  get #isAtHome() {
    return this.#chainId === this.node.setUp.id;
  }

  /**
   * @param {string} method
   * @param {any[]} params
   * @returns {Promise<unknown>}
   */
  async #answer(method, params) {
    // `wallet_watchAsset` sends its one parameter bare.
    const [first, second] = Array.isArray(params) ? params : [params];
    checkRequest(method, first);
    const caveats = () => [{ type: "restrictReturnedAccounts", value: this.state.accounts }];
    const permissions = () => (this.#isConnected ? [{ parentCapability: "eth_accounts", caveats: caveats() }] : []);
    switch (method) {
      case "eth_requestAccounts":
        return this.change({ isConnected: true }).then(() => this.state.accounts);
      case "wallet_requestPermissions":
        return this.change({ isConnected: true }).then(permissions);
      case "wallet_getPermissions":
        return permissions();
      case "wallet_revokePermissions":
        return this.change({ isConnected: false });
      case "wallet_getCapabilities": {
        const chains = [...this.#knownChains].filter((id) => !second?.length || second.map(Number).includes(id));
        return Object.fromEntries(chains.map((id) => [hex(id), { atomic: { status: "supported" } }]));
      }
      case "wallet_getCallsStatus":
        return this.#batches.status(first);
      case "wallet_showCallsStatus":
        return this.#batches.status(first).then(() => null);
      case "wallet_watchAsset":
        return true;
      case "wallet_addEthereumChain":
      case "wallet_switchEthereumChain":
        return this.#switchTo(Number(first.chainId), method === "wallet_addEthereumChain");
    }
    if ((PROMPT.test(method) || USES_KEY.test(method)) && !this.#isConnected)
      throw failure(4100, "The site is not connected.");
    if (PROMPT.test(method)) {
      const [wanted, code] = [Number(first?.chainId ?? this.#chainId), method === "wallet_sendCalls" ? 5710 : -32602];
      if (wanted !== this.#chainId) throw failure(code, `The transaction is for chain ${wanted}.`);
      if (!this.#isAtHome) this.promptsOnOtherChains.push(method);
    }
    if (USES_KEY.test(method) || method === "personal_ecRecover")
      return this.#signer.answer(method, params, this.#chainId);
    const node = await this.#currentNode();
    const [from] = this.state.accounts;
    if (/^eth_(call|estimateGas|sendTransaction)$/.test(method))
      params = [{ ...first, from: first.from ?? from }, ...params.slice(1)];
    if (method === "eth_sendTransaction" && this.node.fates[0] === "rejected") return this.node.reject(params[0]);
    if (method === "wallet_sendCalls") return this.#batches.send(node, { ...first, from: first.from ?? from });
    return node.answer(method, params);
  }

  /**
   * @param {number} chainId
   * @param {boolean} mayBeNew
   */
  #switchTo(chainId, mayBeNew) {
    this.askedChains.push(chainId);
    if (this.#refusesSwitches && chainId !== this.#chainId) throw failure(4001, "User rejected the request.");
    if (!mayBeNew && !this.#knownChains.has(chainId)) throw failure(4902, `Unrecognized chain ID "${hex(chainId)}".`);
    return this.change({ chainId });
  }

  async #currentNode() {
    const { chain, setUp } = this.node;
    if (!this.#isAtHome && !this.#others.has(this.#chainId)) {
      const genesis = { ...chain.genesis, id: this.#chainId, genesisTime: chain.time };
      this.#others.set(this.#chainId, new Node(await Chain.start(genesis), setUp));
    }
    return this.#others.get(this.#chainId) ?? this.node;
  }

  /**
   * A subscription is a filter that is read after each request.
   * @param {any[]} params
   * @param {Subscription["tell"]} tell
   */
  async #subscribe([kind, options = {}], tell) {
    const { chain } = this.node;
    const isForBlocks = kind === "newHeads";
    const filter = await (isForBlocks ? chain.ask("eth_newBlockFilter") : chain.ask("eth_newFilter", options));
    if (isForBlocks || kind === "logs") this.#subscriptions.push({ filter, isForBlocks, tell });
    return filter;
  }

  async #notify() {
    const { chain } = this.node;
    for (const { filter, isForBlocks, tell } of this.#subscriptions) {
      for (const change of await chain.ask("eth_getFilterChanges", filter)) {
        const result = isForBlocks ? await chain.ask("eth_getBlockByHash", change, false) : change;
        await tell({ subscription: filter, result });
      }
    }
  }
}

/**
 * Refuses what MetaMask would, before the user is asked.
 * @param {string} method
 * @param {any} request The first parameter.
 */
function checkRequest(method, request) {
  const { chainId, chainName, rpcUrls, nativeCurrency, type, options, ...rest } = Object(request);
  const hasOnly = (/** @type {string[]} */ keys) => Object.keys(Object(request)).every((key) => keys.includes(key));
  const namesChain = typeof chainId === "string" && /^0x[1-9a-f][\da-f]*$/i.test(chainId);
  const isUsable = (/** @type {string} */ url) =>
    URL.canParse(url) && (new URL(url).protocol === "https:" || LOCAL_HOSTS.includes(new URL(url).hostname));
  const namesPermissions = () => typeof request === "object" && !hasOnly([]) && !Array.isArray(request);
  /** @type {Record<string, (() => unknown) | undefined>} */
  const rules = {
    wallet_requestPermissions: namesPermissions,
    wallet_revokePermissions: namesPermissions,
    wallet_sendCalls: () => namesChain,
    wallet_switchEthereumChain: () => namesChain && hasOnly(["chainId"]),
    wallet_addEthereumChain: () =>
      namesChain &&
      hasOnly(["chainId", "chainName", "rpcUrls", "nativeCurrency", "blockExplorerUrls", "iconUrls"]) &&
      rpcUrls?.some?.(isUsable) &&
      typeof chainName === "string" &&
      chainName &&
      (!nativeCurrency || (nativeCurrency.decimals === 18 && /^.{1,6}$/u.test(nativeCurrency.symbol ?? ""))),
    wallet_watchAsset: () => /^ERC(20|721|1046|1155)$/.test(type) && ADDRESS.test(options?.address),
    eth_sendTransaction: () =>
      [0, 1, 2, 4].includes(Number(type ?? 0)) &&
      (rest.gasPrice == null || (rest.maxFeePerGas ?? rest.maxPriorityFeePerGas) == null),
  };
  if (rules[method] && !rules[method]()) throw invalid(`The parameters of ${method} are not valid.`);
}

// Signatures. anvil's would not do: it signs no bare hash, and takes no notice of a domain's declared type.

const CURVE_ORDER = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n;
const HARDENED = 2 ** 31;
const RECOVERY_PRECOMPILE = "0x0000000000000000000000000000000000000001";

/** @type {(digits: string) => Buffer} */
const fromHex = (digits) => Buffer.from((digits.length % 2 ? "0" : "") + digits.replace(/^0x/, ""), "hex");
/** @type {(bytes: Buffer) => string} */
const toHex = (bytes) => `0x${bytes.toString("hex")}`;
/** @type {(number: bigint) => Buffer} */
const toWord = (number) => fromHex(BigInt.asUintN(256, number).toString(16).padStart(64, "0"));
/** @type {(bytes: Buffer) => bigint} */
const toNumber = (bytes) => BigInt(toHex(bytes));
/** @type {(...parts: (Buffer | string | number[])[]) => Buffer} */
const join = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));

/** Holds the keys of the test mnemonic. */
class Signer {
  /** @param {Node} node */
  constructor({ chain, setUp }) {
    this.chain = chain;
    this.accounts = setUp.accounts.map((account) => account.toLowerCase());
  }

  /**
   * @param {string} method
   * @param {any[]} params
   * @param {number} chainId
   */
  async answer(method, [first, second], chainId) {
    if (method === "personal_ecRecover") return this.#recover(await this.#hashMessage(first), fromHex(second));
    const usual = method === "personal_sign" || method === "eth_decrypt" ? [second, first] : [first, second];
    const [account, payload] = ADDRESS.test(usual[0]) ? usual : usual.reverse();
    const key = await this.#key(account);
    if (method === "eth_getEncryptionPublicKey") return encryptionKey(key);
    if (method === "eth_decrypt") return decrypt(key, payload);
    if (method === "eth_sign" && /^(0x)?[\da-f]{64}$/i.test(payload)) return sign(key, fromHex(payload));
    if (!method.includes("Typed")) return sign(key, await this.#hashMessage(payload));
    const isList = Array.isArray(payload) && !/v[34]$/.test(method);
    const hash = isList ? this.#hashList(payload) : this.#hashTypedData(payload, method.endsWith("v3"), chainId);
    return sign(key, await hash.catch(({ message }) => Promise.reject(invalid(message))));
  }

  /** @type {(...parts: Parameters<typeof join>) => Promise<Buffer>} Node.js lacks Keccak. */
  #hash = async (...parts) => fromHex(await this.chain.ask("web3_sha3", toHex(join(...parts))));

  /** @param {string} account */
  async #key(account) {
    if (!ADDRESS.test(account)) throw invalid("Expected an account.");
    const key = deriveKey(Math.max(0, this.accounts.indexOf(account.toLowerCase())));
    const address = (await this.#hash(publicKey(key, "uncompressed").subarray(1))).subarray(12);
    if (!address.equals(fromHex(account))) throw failure(-32000, "unknown account");
    return key;
  }

  /**
   * @param {Buffer} hash
   * @param {Buffer} signature
   */
  async #recover(hash, signature) {
    const data = toHex(join(hash, toWord(BigInt(27 + (signature[64] % 27))), signature.subarray(0, 64)));
    return `0x${(await this.chain.ask("eth_call", { to: RECOVERY_PRECOMPILE, data }, "latest")).slice(-40)}`;
  }

  /** @param {string} message */
  #hashMessage(message) {
    const bytes = /^(0x)?[\da-fA-F]*$/.test(message) ? fromHex(message) : Buffer.from(message);
    return this.#hash(`\x19Ethereum Signed Message:\n${bytes.length}`, bytes);
  }

  /** @param {{ type: string, name: string, value: unknown }[]} entries */
  async #hashList(entries) {
    if (entries.length === 0) throw new Error("The list is empty.");
    const schema = await this.#hash(...entries.map(({ type, name }) => `${type} ${name}`));
    return this.#hash(schema, await this.#hash(...entries.map(({ type, value }) => pack(type, value))));
  }

  /**
   * @param {any} data
   * @param {boolean} isVersion3 It knows no arrays, and passes over a member that has no value.
   * @param {number} chainId
   */
  async #hashTypedData(data, isVersion3, chainId) {
    const { types: declared, primaryType, domain, message } = typeof data === "string" ? JSON.parse(data) : data;
    if (domain.chainId && Number(domain.chainId) !== chainId) throw new Error("chainId does not match the active chain");
    /** @type {Map<string, { name: string, type: string }[]>} */
    const types = new Map([["EIP712Domain", []], ...Object.entries(declared)]);

    /** @type {(root: string, values: any) => Promise<Buffer>} */
    const hashStruct = async (root, values) => {
      const members = types.get(root);
      if (!members || typeof values !== "object") throw new Error(`Expected a declared ${root}.`);
      const used = new Set([root]);
      for (const name of used) for (const { type } of types.get(name) ?? []) used.add(type.split("[")[0]);
      const names = [root, ...[...used].filter((name) => name !== root && types.has(name)).sort()];
      const declarations = names.map((it) => `${it}(${types.get(it)?.map(({ type, name }) => `${type} ${name}`)})`);
      const signed = members.filter(({ name }) => !isVersion3 || name in values);
      const words = await Promise.all(signed.map(({ type, name }) => encode(type, values[name])));
      return this.#hash(await this.#hash(...declarations), ...words);
    };
    /** @type {(type: string, value: any) => Promise<Buffer>} */
    const encode = async (type, value) => {
      if (types.has(type)) return value == null && !isVersion3 ? toWord(0n) : hashStruct(type, value);
      if (value === undefined) throw new Error(`A value of type ${type} is missing.`);
      const element = elementType(type);
      if (!element) return type === "string" || type === "bytes" ? this.#hash(pack(type, value)) : atom(type, value);
      if (isVersion3) throw new Error("Arrays need eth_signTypedData_v4.");
      return this.#hash(...(await Promise.all([...value.values()].map((item) => encode(element, item)))));
    };

    const separator = await hashStruct("EIP712Domain", domain);
    return this.#hash([0x19, 1], separator, primaryType === "EIP712Domain" ? [] : await hashStruct(primaryType, message));
  }
}

/** @param {string} type */
const elementType = (type) => /^(.*)\[[^[]*\]$/.exec(type)?.[1];

/** @type {(value: unknown) => string} */
function text(value) {
  if (typeof value !== "string") throw new Error("Expected text.");
  return value;
}

/** @type {(value: unknown) => Buffer | undefined} Hex, or a number in as few bytes as hold it. */
function binary(value) {
  const digits = typeof value === "number" ? hex(value) : text(value);
  return /^0x[\da-fA-F]*$/.test(digits) ? fromHex(digits) : undefined;
}

/** @type {(type: string, value: any) => Buffer} The word for an atomic value. */
function atom(type, value) {
  const [, family, bits] = /^(u?int|bytes(?=\d))(\d*)$/.exec(type) ?? [];
  if (type === "bool") return toWord(value ? 1n : 0n);
  const bytes = binary(value);
  if (type === "address" && typeof value === "string" && bytes && bytes.length <= 20)
    return join(Buffer.alloc(32 - bytes.length), bytes);
  if (family === "bytes" && bytes && bytes.length <= 32) return join(bytes, Buffer.alloc(32 - bytes.length));
  const wrap = family === "int" ? BigInt.asIntN : BigInt.asUintN;
  if (family?.endsWith("int") && wrap(Number(bits || 256), BigInt(value)) === BigInt(value)) return toWord(BigInt(value));
  throw new Error(`Expected a value of type ${type}.`);
}

/** @type {(type: string, value: any) => Buffer} Version 1 pads only within an array, and neither text nor bytes. */
function pack(type, value) {
  const element = elementType(type);
  if (element) {
    const encode = /^(string|bytes)/.test(element) ? pack : atom;
    return join(...[...value.values()].map((item) => encode(element, item)));
  }
  if (type === "string" && typeof value !== "number") return Buffer.from(text(value ?? ""));
  if (type === "string" || type === "bytes") return binary(value) ?? Buffer.from(text(value));
  const [word, size] = [atom(type, value), Number(type.replace(/\D+/, "") || 256)];
  if (type.startsWith("bytes")) return word.subarray(0, size);
  return word.subarray(-({ bool: 1, address: 20 }[type] ?? size / 8));
}

/** @type {(key: Buffer, form: "compressed" | "uncompressed") => Buffer} */
function publicKey(key, form) {
  const curve = createECDH("secp256k1");
  curve.setPrivateKey(key);
  return curve.getPublicKey(null, form);
}

/** @type {(index: number) => Buffer} By BIP-39 and BIP-32. */
function deriveKey(index) {
  const seed = pbkdf2Sync(`${"test ".repeat(11)}junk`, "mnemonic", 2048, 64, "sha512");
  let extended = createHmac("sha512", "Bitcoin seed").update(seed).digest();
  for (const step of [HARDENED + 44, HARDENED + 60, HARDENED, 0, index]) {
    const key = extended.subarray(0, 32);
    const data = join(step < HARDENED ? publicKey(key, "compressed") : join([0], key), toWord(BigInt(step)).subarray(28));
    extended = createHmac("sha512", extended.subarray(32)).update(data).digest();
    extended.set(toWord((toNumber(extended.subarray(0, 32)) + toNumber(key)) % CURVE_ORDER));
  }
  return extended.subarray(0, 32);
}

/** @type {(key: Buffer, hash: Buffer) => string} ECDSA, with the nonce of RFC 6979 so that runs repeat. */
function sign(key, hash) {
  let [secret, nonce] = [Buffer.alloc(32, 0), Buffer.alloc(32, 1)];
  for (const round of [0, 1]) {
    secret = createHmac("sha256", secret).update(join(nonce, [round], key, hash)).digest();
    nonce = createHmac("sha256", secret).update(nonce).digest();
  }
  nonce = createHmac("sha256", secret).update(nonce).digest();
  const point = publicKey(nonce, "compressed");
  let proof = toNumber(hash) + toNumber(point.subarray(1)) * toNumber(key);
  // Divides by the nonce, by Fermat's little theorem.
  for (let [base, power] = [toNumber(nonce), CURVE_ORDER - 2n]; power; power >>= 1n, base = base ** 2n % CURVE_ORDER)
    if (power & 1n) proof = (proof * base) % CURVE_ORDER;
  const isHigh = proof > CURVE_ORDER / 2n;
  const parity = (point[0] + Number(isHigh)) % 2;
  return toHex(join(point.subarray(1), toWord(isHigh ? CURVE_ORDER - proof : proof), [27 + parity]));
}

// Encryption, which is NaCl's box with the account's private key as its secret.

/** @type {(key: Buffer) => import("node:crypto").KeyObject} */
const toX25519 = (key) =>
  createPrivateKey({ key: join(fromHex("302e020100300506032b656e04220420"), key), format: "der", type: "pkcs8" });

/** @param {Buffer} key */
const encryptionKey = (key) =>
  createPublicKey(toX25519(key)).export({ format: "der", type: "spki" }).subarray(-32).toString("base64");

/** @type {(key: Buffer, payload: string) => string} */
function decrypt(key, payload) {
  const envelope = JSON.parse(fromHex(payload).toString());
  const [sender, nonce, box] = ["ephemPublicKey", "nonce", "ciphertext"].map((it) => Buffer.from(envelope[it], "base64"));
  const jwk = { kty: "OKP", crv: "X25519", x: sender.toString("base64url") };
  const shared = diffieHellman({ privateKey: toX25519(key), publicKey: createPublicKey({ key: jwk, format: "jwk" }) });
  const streamKey = salsa(salsa(shared, Buffer.alloc(16)).key, nonce.subarray(0, 16)).key;
  const [tag, body] = [box.subarray(0, 16), box.subarray(16)];
  const blocks = [];
  for (let block = 0n; blocks.length * 64 < 32 + body.length; block++)
    blocks.push(salsa(streamKey, join(nonce.subarray(16), toWord(block).reverse().subarray(0, 8))).block);
  const stream = Buffer.concat(blocks);
  if (!poly1305(stream, body).equals(tag) || envelope.version !== "x25519-xsalsa20-poly1305")
    throw invalid("Decryption failed.");
  return Buffer.from(body.map((byte, index) => byte ^ stream[32 + index])).toString();
}

/** @type {(key: Buffer, input: Buffer) => { block: Buffer, key: Buffer }} A block of Salsa20, and HSalsa20's key. */
function salsa(key, input) {
  const bytes = join("expa", key.subarray(0, 16), "nd 3", input, "2-by", key.subarray(16), "te k");
  const start = new Uint32Array(Uint8Array.from(bytes).buffer);
  const state = start.slice();
  const columns = [[0, 4, 8, 12], [5, 9, 13, 1], [10, 14, 2, 6], [15, 3, 7, 11]];
  const rows = [[0, 1, 2, 3], [5, 6, 7, 4], [10, 11, 8, 9], [15, 12, 13, 14]];
  for (const quarter of Array(10).fill([...columns, ...rows]).flat()) {
    for (const [step, bits] of [7, 9, 13, 18].entries()) {
      const sum = state[quarter[step]] + state[quarter[(step + 3) % 4]];
      state[quarter[(step + 1) % 4]] ^= (sum << bits) | (sum >>> (32 - bits));
    }
  }
  return {
    block: Buffer.from(state.map((word, index) => word + start[index]).buffer),
    key: Buffer.from(Uint32Array.from([0, 5, 10, 15, 6, 7, 8, 9], (index) => state[index]).buffer),
  };
}

/** @type {(key: Buffer, message: Buffer) => Buffer} */
function poly1305(key, message) {
  const read = (/** @type {Buffer} */ bytes) => toNumber(Buffer.from(bytes).reverse());
  const factor = read(key.subarray(0, 16)) & 0x0ffffffc0ffffffc0ffffffc0fffffffn;
  let sum = 0n;
  for (let start = 0; start < message.length; start += 16)
    sum = ((sum + read(join(message.subarray(start, start + 16), [1]))) * factor) % (2n ** 130n - 5n);
  return toWord(sum + read(key.subarray(16, 32))).reverse().subarray(0, 16);
}
