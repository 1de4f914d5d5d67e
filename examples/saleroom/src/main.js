import { html } from "lit";
import { repeat } from "lit/directives/repeat.js";
import { cancelButton, StoreElement, withFields } from "./element.js";
import { showAddress } from "./format.js";
import "./lot-card.js";
import "./sell-wizard.js";
import { store } from "./store.js";

const TABS = ["Catalogue", "Sell", "Paddle"];

class SaleRoom extends StoreElement {
  static properties = { tab: { state: true } };

  constructor() {
    super();
    this.tab = "Catalogue";
  }

  render() {
    return html`
      <header>
        <h1>Saleroom</h1>
        ${store.account
          ? html`<span>${store.paddle || "No paddle"} · ${showAddress(store.account)}</span>`
          : html`<button @click=${() => this.dialog("connect").showModal()}>Connect wallet</button>`}
      </header>
      <main>
        <p role="status">${store.notice}</p>
        ${store.account ? this.#tabs() : html`<h2>Sealed bids, opened in public</h2><p>Connect a wallet to see the catalogue.</p>`}
      </main>
      <dialog id="connect" aria-label="Choose a wallet">
        <h2>Choose a wallet</h2>
        <p>${window.ethereum ? "Saleroom sees your address, and asks before each payment." : "This browser has no wallet."}</p>
        <form method="dialog" class="actions" @submit=${() => store.connect()}>
          <button ?disabled=${!window.ethereum}>Browser wallet</button>${cancelButton}
        </form>
      </dialog>
    `;
  }

  #tabs() {
    const tab = (name) => html`<button role="tab" aria-selected=${name === this.tab} @click=${() => (this.tab = name)}>${name}</button>`;
    return html`<div role="tablist">${TABS.map(tab)}</div><section role="tabpanel" aria-label=${this.tab}>${this.#panel()}</section>`;
  }

  #panel() {
    if (this.tab === "Sell") return html`<sell-wizard @listed=${() => (this.tab = "Catalogue")}></sell-wizard>`;
    if (this.tab === "Paddle") return this.#paddle();
    if (store.lots.length === 0) return html`<p>Nothing has been consigned yet.</p>`;
    // Keyed by account too, so that one bidder's open dialog is not left to the next.
    const key = (lot) => lot.address + store.account;
    return html`<div class="grid">${repeat(store.lots, key, (lot) => html`<lot-card .lot=${lot}></lot-card>`)}</div>`;
  }

  #paddle() {
    if (store.paddle) return html`<p class="card">You bid as <b>${store.paddle}</b>.</p>`;
    return html`
      <form class="card" @submit=${withFields(({ name }) => store.send("Registration", store.house.methods.register(name.trim())))}>
        <h2>Register to bid</h2>
        <label>Name on your paddle <input name="name" required minlength="2" maxlength="24" /></label>
        <button ?disabled=${store.busy}>Get a paddle</button>
      </form>
    `;
  }
}

customElements.define("sale-room", SaleRoom);
