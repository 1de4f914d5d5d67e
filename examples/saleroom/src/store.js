import { utils, Web3 } from "web3";
import lotAbi from "../abi/Lot.json";
import saleroomAbi from "../abi/Saleroom.json";

const SALEROOM = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const CHAIN_ID = 31337n;

/** The wallet and what the page has read from the chain. It fires `change`. */
class Store extends EventTarget {
  account = "";
  paddle = "";
  fee = 0n;
  lots = [];
  busy = false;
  notice = "";
  #newestRead = 0;

  async connect() {
    try {
      await window.ethereum.request({ method: "eth_requestAccounts" });
    } catch (error) {
      return this.#set({ notice: `Not connected: ${explain(error)}` });
    }
    if (!this.web3) {
      this.web3 = new Web3(window.ethereum);
      this.house = new this.web3.eth.Contract(saleroomAbi, SALEROOM);
      window.ethereum.on("accountsChanged", () => this.refresh());
      window.ethereum.on("chainChanged", () => this.refresh());
      setInterval(() => this.refresh(), 5000);
    }
    this.#set({ notice: "" });
    await this.refresh();
  }

  async refresh() {
    const read = ++this.#newestRead;
    const state = await this.#read().catch((error) => ({ account: "", notice: explain(error) }));
    if (read === this.#newestRead) this.#set(state);
  }

  /**
   * @param {string} label
   * @param {{ send(options: object): Promise<unknown> }} method
   * @param {bigint} [value]
   * @returns {Promise<boolean>} Whether it took effect.
   */
  async send(label, method, value = 0n) {
    if (this.busy) return false;
    this.#set({ busy: true, notice: `${label}: waiting for confirmation…` });
    const failure = await method.send({ from: this.account, value: value.toString() }).then(() => null, explain);
    await this.refresh();
    this.#set({ busy: false, notice: failure ? `${label} failed: ${failure}` : `${label} confirmed.` });
    return !failure;
  }

  async #read() {
    if ((await this.web3.eth.getChainId()) !== CHAIN_ID) throw new Error(`Switch your wallet to chain ${CHAIN_ID}.`);
    const [account] = await this.web3.eth.getAccounts();
    if (!account) return { account: "" };
    const { paddleName, listingFee, allLots } = this.house.methods;
    const [paddle, fee, addresses] = await Promise.all([paddleName(account).call(), listingFee().call(), allLots().call()]);
    const lots = await Promise.all(addresses.map((address) => this.#readLot(address, account)));
    return { account: utils.toChecksumAddress(account), paddle, fee, lots };
  }

  /**
   * @param {string} address
   * @param {string} account
   */
  async #readLot(address, account) {
    const { methods } = this.lots.find((lot) => lot.address === address) ?? new this.web3.eth.Contract(lotAbi, address);
    const [summary, bid, owed] = await Promise.all([
      methods.summary().call(),
      methods.bids(account).call(),
      methods.owed(account).call(),
    ]);
    return { ...summary, address, methods, bid, owed };
  }

  /** @param {Partial<Store>} changes */
  #set(changes) {
    Object.assign(this, changes);
    this.dispatchEvent(new Event("change"));
  }
}

/** @param {any} error */
const explain = (error) => error.reason ?? error.cause?.message ?? error.message ?? "the wallet gave no reason";

export const store = new Store();
