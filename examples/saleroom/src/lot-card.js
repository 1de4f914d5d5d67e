import { html, nothing } from "lit";
import { utils } from "web3";
import { cancelButton, StoreElement, withFields } from "./element.js";
import { parseEther, showAddress, showEther, showTime } from "./format.js";
import { store } from "./store.js";

export const RULES = ["Their own bid", "The second-highest bid"];
const PHASES = ["Bidding", "Revealing", "Ended", "Settled", "Withdrawn"];
const WITHDRAW_WORD = "UNSOLD";

class LotCard extends StoreElement {
  static properties = { lot: { attribute: false }, problem: { state: true }, typedWord: { state: true } };

  render() {
    const { title, seller, reserve, rule, closesAt, revealEndsAt, phase, bidCount, leader, highest, price } = this.lot;
    return html`
      <article class="card">
        <span class="badge">${PHASES[phase]}</span>
        <h3>${title}</h3>
        <dl>
          <dt>Seller</dt><dd>${showAddress(seller)}</dd>
          <dt>Reserve</dt><dd>${showEther(reserve)}</dd>
          <dt>Winner pays</dt><dd>${RULES[rule]}</dd>
          <dt>Bids close</dt><dd>${showTime(closesAt)}</dd>
          <dt>Reveals end</dt><dd>${showTime(revealEndsAt)}</dd>
          <dt>Sealed bids</dt><dd>${String(bidCount)}</dd>
          ${highest > 0n ? html`<dt>Highest</dt><dd>${showEther(highest)} by ${showAddress(leader)}</dd>` : nothing}
          ${price > 0n ? html`<dt>Sold for</dt><dd>${showEther(price)}</dd>` : nothing}
        </dl>
        ${this.#action()}
      </article>
      ${this.#bidDialog()} ${this.#revealDialog()} ${this.#withdrawDialog()}
    `;
  }

  #action() {
    const { seller, phase, bidCount, bid, owed, methods } = this.lot;
    const button = (text, act) => html`<button ?disabled=${store.busy} @click=${act}>${text}</button>`;
    switch (PHASES[phase]) {
      case "Bidding":
        if (seller === store.account) return bidCount === 0n ? button("Withdraw lot", () => this.#open("withdraw")) : nothing;
        if (bid.rank > 0n) return html`<small>Your bid is sealed. Come back to reveal it.</small>`;
        return store.paddle ? button("Place a bid", () => this.#open("bid")) : html`<small>You need a paddle to bid.</small>`;
      case "Revealing":
        return bid.rank > 0n && !bid.revealed ? button("Reveal my bid", () => this.#open("reveal")) : nothing;
      case "Ended":
        return button("Settle", () => store.send("Settlement", methods.settle()));
      default:
        return owed > 0n ? button(`Collect ${showEther(owed)}`, () => store.send("Collection", methods.collect())) : nothing;
    }
  }

  #bidDialog() {
    return html`
      <dialog id="bid" aria-label="Place a bid">
        <form @submit=${withFields((fields) => this.#seal(fields))}>
          <h2>Bid on ${this.lot.title}</h2>
          <label>Your bid (ETH) <input name="amount" required inputmode="decimal" /></label>
          <label>Deposit (ETH) <input name="deposit" inputmode="decimal" placeholder="Same as the bid" /></label>
          <label>Secret phrase <input name="phrase" required minlength="6" autocomplete="off" /></label>
          <small>A larger deposit hides your bid. Keep the amount and the phrase: without them you lose half the deposit.</small>
          <p role="alert">${this.problem}</p>
          <div class="actions"><button>Seal bid</button>${cancelButton}</div>
        </form>
      </dialog>
    `;
  }

  #revealDialog() {
    return html`
      <dialog id="reveal" aria-label="Reveal your bid">
        <form @submit=${withFields((fields) => this.#reveal(fields))}>
          <h2>Reveal your bid</h2>
          <label>Amount you bid (ETH) <input name="amount" required inputmode="decimal" /></label>
          <label>Your phrase <input name="phrase" required autocomplete="off" /></label>
          <p role="alert">${this.problem}</p>
          <div class="actions"><button>Reveal</button>${cancelButton}</div>
        </form>
      </dialog>
    `;
  }

  #withdrawDialog() {
    return html`
      <dialog id="withdraw" aria-label="Withdraw the lot">
        <form method="dialog" @submit=${() => store.send("Withdrawal", this.lot.methods.withdrawLot())}>
          <h2>Withdraw ${this.lot.title}?</h2>
          <p>This cannot be undone, and the listing fee is not returned.</p>
          <label>Type <b>${WITHDRAW_WORD}</b> to confirm <input @input=${(event) => (this.typedWord = event.target.value)} /></label>
          <div class="actions"><button ?disabled=${this.typedWord !== WITHDRAW_WORD}>Withdraw for good</button>${cancelButton}</div>
        </form>
      </dialog>
    `;
  }

  /** @param {string} id */
  #open(id) {
    this.problem = this.typedWord = "";
    this.dialog(id).querySelector("form").reset();
    this.dialog(id).showModal();
  }

  /** @param {Record<string, string>} fields */
  #seal(fields) {
    const amount = parseEther(fields.amount);
    const deposit = parseEther(fields.deposit || fields.amount);
    if (amount === null || amount < this.lot.reserve) {
      this.problem = `Bid at least ${showEther(this.lot.reserve)}.`;
    } else if (deposit === null || deposit < amount) {
      this.problem = "The deposit must cover the bid.";
    } else {
      this.dialog("bid").close();
      store.send("Bid", this.lot.methods.sealBid(this.#sealOf(amount, fields.phrase)), deposit);
    }
  }

  /** @param {Record<string, string>} fields */
  #reveal(fields) {
    const amount = parseEther(fields.amount);
    if (amount === null || this.#sealOf(amount, fields.phrase) !== this.lot.bid.seal) {
      this.problem = "That amount and phrase do not match your sealed bid.";
    } else {
      this.dialog("reveal").close();
      store.send("Reveal", this.lot.methods.reveal(amount, fields.phrase));
    }
  }

  /**
   * @param {bigint} amount
   * @param {string} phrase
   */
  #sealOf(amount, phrase) {
    const values = [this.lot.address, store.account, amount, phrase];
    return utils.keccak256(store.web3.eth.abi.encodeParameters(["address", "address", "uint256", "string"], values));
  }
}

customElements.define("lot-card", LotCard);
