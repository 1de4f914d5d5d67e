// The RiverLanterns contract, reached through the wallet with no library.

const ADDRESS = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const CHAIN_ID = "0x7a69";
const RECEIPT_POLL_MILLISECONDS = 500;

const SELECTORS = {
  "buy()": "0xa6f2ae3a",
  "sell(uint256)": "0xe4849b32",
  "withdraw()": "0x3ccfd60b",
  "launch(string)": "0xefc3b5db",
  "catchWish(uint256)": "0xa9978b37",
  "raisePrize()": "0xf13e45c7",
  "solve(uint32)": "0xcec96a7f",
  "lanterns(address)": "0x5884cd4e",
  "earnings(address)": "0x543fd313",
  "wishes(uint256)": "0x8820e466",
  "wishCount()": "0x40569449",
  "prize()": "0xe3ac5d26",
  "riddle()": "0x56049a86",
};

/**
 * @typedef {keyof typeof SELECTORS} Signature
 * @typedef {bigint | string} Argument A number or an address, or text.
 * @typedef {{ id: bigint, maker: bigint, landsAt: Date, caught: boolean, text: string }} Wish
 * @typedef {object} Wallet
 * @property {(request: { method: string, params?: unknown[] }) => Promise<any>} request
 * @property {(event: string, listener: (data: any) => void) => void} on
 */

/** @type {Wallet | undefined} */
export const wallet = Reflect.get(window, "ethereum");

/**
 * Sends a transaction and waits until it is mined.
 * @param {{ from: string, signature: Signature, argument?: Argument, value?: bigint }} transaction
 * @returns {Promise<boolean>} Whether it succeeded.
 */
export async function send({ from, signature, argument, value = 0n }) {
  await joinChain();
  const data = encode(signature, argument);
  const hash = await request("eth_sendTransaction", { from, to: ADDRESS, data, value: `0x${value.toString(16)}` });
  for (;;) {
    const receipt = await request("eth_getTransactionReceipt", hash);
    if (receipt) return receipt.status === "0x1";
    await new Promise((resolve) => setTimeout(resolve, RECEIPT_POLL_MILLISECONDS));
  }
}

/**
 * @param {Signature} signature
 * @param {Argument} [argument]
 */
export async function readNumber(signature, argument) {
  const [word] = await readWords(signature, argument);
  return BigInt(`0x${word}`);
}

/**
 * @param {bigint} id
 * @returns {Promise<Wish>}
 */
export async function readWish(id) {
  const [maker, landsAt, caught, , length, ...text] = await readWords("wishes(uint256)", id);
  const bytes = Uint8Array.from(text.join("").match(/../g) ?? [], (pair) => parseInt(pair, 16));
  return {
    id,
    maker: BigInt(`0x${maker}`),
    landsAt: new Date(parseInt(landsAt, 16) * 1000),
    caught: parseInt(caught, 16) === 1,
    text: new TextDecoder().decode(bytes.subarray(0, parseInt(length, 16))),
  };
}

export async function isOnChain() {
  return (await request("eth_chainId")) === CHAIN_ID;
}

export async function joinChain() {
  if (!(await isOnChain())) await request("wallet_switchEthereumChain", { chainId: CHAIN_ID });
}

/**
 * @param {string} method
 * @param {unknown[]} params
 */
export async function request(method, ...params) {
  if (!wallet) throw new Error("This page needs an Ethereum wallet.");
  return wallet.request({ method, params });
}

/**
 * @param {Signature} signature
 * @param {Argument} [argument]
 */
async function readWords(signature, argument) {
  /** @type {string} */
  const result = await request("eth_call", { to: ADDRESS, data: encode(signature, argument) }, "latest");
  const words = result.slice(2).match(/.{64}/g);
  if (!words) throw new Error("The festival is not on this chain.");
  return words;
}

/**
 * No function of the contract takes more than one argument.
 * @param {Signature} signature
 * @param {Argument} [argument]
 */
function encode(signature, argument) {
  const selector = SELECTORS[signature];
  if (argument === undefined) return selector;
  if (typeof argument === "bigint") return selector + toWord(argument);
  const bytes = new TextEncoder().encode(argument);
  const text = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return selector + toWord(32) + toWord(bytes.length) + text.padEnd(Math.ceil(bytes.length / 32) * 64, "0");
}

/** @param {bigint | number} number */
function toWord(number) {
  return number.toString(16).padStart(64, "0");
}
