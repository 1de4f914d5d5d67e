import { html, nothing } from "lit";
import { StoreElement, withFields } from "./element.js";
import { parseEther, showEther, showTime } from "./format.js";
import { RULES } from "./lot-card.js";
import { store } from "./store.js";

const STEPS = ["The lot", "The sale", "Review"];
const LOWEST_RESERVE = 10n ** 16n;

class SellWizard extends StoreElement {
  static properties = { step: { state: true }, draft: { state: true }, problem: { state: true } };

  constructor() {
    super();
    this.step = 0;
    this.draft = { title: "", reserve: "", rule: "0", date: "", time: "18:00", revealHours: "12" };
    this.problem = "";
  }

  render() {
    const isLast = this.step === STEPS.length - 1;
    return html`
      <form class="card" @input=${this.#edit} @submit=${withFields(() => (isLast ? this.#list() : this.#advance()))}>
        <small>Step ${this.step + 1} of ${STEPS.length}</small>
        <h2>${STEPS[this.step]}</h2>
        ${[this.#lot, this.#sale, this.#review][this.step].call(this)}
        <p role="alert">${this.problem}</p>
        <div class="actions">
          ${this.step > 0 ? html`<button type="button" class="quiet" @click=${this.#back}>Back</button>` : nothing}
          <button ?disabled=${store.busy}>${isLast ? "List the lot" : "Continue"}</button>
        </div>
      </form>
    `;
  }

  #lot() {
    return html`
      <label>Title <input name="title" required maxlength="60" .value=${this.draft.title} /></label>
      <label>Reserve (ETH) <input name="reserve" required inputmode="decimal" .value=${this.draft.reserve} /></label>
    `;
  }

  #sale() {
    const { rule, date, time, revealHours } = this.draft;
    const option = (text, index) =>
      html`<label><input type="radio" name="rule" value=${index} .checked=${rule === String(index)} /> ${text}</label>`;
    return html`
      <fieldset><legend>The winner pays</legend>${RULES.map(option)}</fieldset>
      <label>Closing day <input name="date" type="date" required .value=${date} /></label>
      <label>Closing time <input name="time" type="time" required .value=${time} /></label>
      <label>Hours to reveal: ${revealHours} <input name="revealHours" type="range" min="2" max="48" .value=${revealHours} /></label>
    `;
  }

  #review() {
    const { title, reserve, rule, revealHours } = this.draft;
    return html`
      <dl>
        <dt>Lot</dt><dd>${title}</dd>
        <dt>Reserve</dt><dd>${showEther(parseEther(reserve))}</dd>
        <dt>Winner pays</dt><dd>${RULES[rule]}</dd>
        <dt>Bids close</dt><dd>${showTime(this.#closesAt)}, then ${revealHours} hours to reveal</dd>
        <dt>Listing fee</dt><dd>${showEther(store.fee)}</dd>
      </dl>
    `;
  }

  get #closesAt() {
    return new Date(`${this.draft.date}T${this.draft.time}`).getTime() / 1000;
  }

  /** @param {{ target: HTMLInputElement }} event */
  #edit({ target }) {
    this.draft = { ...this.draft, [target.name]: target.value };
  }

  #back() {
    this.step -= 1;
    this.problem = "";
  }

  #advance() {
    this.problem = this.#check();
    if (!this.problem) this.step += 1;
  }

  #check() {
    if (this.draft.title.trim().length < 3) return "The title needs at least three characters.";
    if ((parseEther(this.draft.reserve) ?? 0n) < LOWEST_RESERVE) return "The reserve is a number, at least 0.01.";
    const hours = (this.#closesAt - Date.now() / 1000) / 3600;
    if (this.step === 1 && !(hours > 1 && hours < 30 * 24)) return "Bidding closes between one hour and 30 days from now.";
    return "";
  }

  async #list() {
    const { title, reserve, rule, revealHours } = this.draft;
    const method = store.house.methods.list(title.trim(), parseEther(reserve), rule, this.#closesAt, revealHours);
    if (await store.send("Listing", method, store.fee)) this.dispatchEvent(new Event("listed"));
  }
}

customElements.define("sell-wizard", SellWizard);
