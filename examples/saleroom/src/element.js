import { css, html, LitElement } from "lit";
import { store } from "./store.js";

/** The base of every component: it has the house style, and draws again when the store changes. */
export class StoreElement extends LitElement {
  static styles = css`
    :host { display: block; }
    * { box-sizing: border-box; }
    h1, h2, h3 { margin: 0 0 0.5rem; font-family: Georgia, serif; font-weight: normal; }
    header { display: flex; justify-content: space-between; align-items: center; padding: 1rem 2rem; background: #1f3a32; color: #f6f1e7; }
    main { max-width: 60rem; margin: 1.5rem auto; padding: 0 1rem; }
    button { padding: 0.5rem 1.1rem; border: 1px solid #8a5a1c; border-radius: 4px; background: #8a5a1c; color: white; font: inherit; cursor: pointer; }
    button.quiet { background: none; color: #8a5a1c; }
    button:disabled { opacity: 0.45; cursor: default; }
    [role="tablist"] { margin-bottom: 1.5rem; border-bottom: 1px solid #d8cdb8; }
    [role="tab"] { border: 0; border-radius: 0; background: none; color: inherit; }
    [aria-selected="true"] { box-shadow: 0 3px #8a5a1c; font-weight: 600; }
    label { display: block; margin: 0.75rem 0; }
    input:not([type="radio"]) { display: block; width: 100%; padding: 0.45rem; border: 1px solid #c4b79e; border-radius: 4px; font: inherit; }
    input { accent-color: #8a5a1c; }
    fieldset { border: 1px solid #d8cdb8; border-radius: 4px; }
    dialog { width: 26rem; padding: 1.5rem; border: 0; border-radius: 8px; }
    dialog::backdrop { background: #1f3a3299; }
    dl { display: grid; grid-template-columns: auto 1fr; gap: 0.2rem 1rem; }
    dt, small { color: #6f6558; }
    dd { margin: 0; }
    .grid { display: grid; grid-template-columns: repeat(auto-fill, minmax(21rem, 1fr)); gap: 1rem; }
    .card { max-width: 34rem; padding: 1.25rem; border: 1px solid #e2d8c4; border-radius: 8px; background: white; overflow-wrap: anywhere; }
    .badge { float: right; padding: 0.1rem 0.7rem; border-radius: 1rem; background: #e3eee8; font-size: 0.85rem; }
    .actions { display: flex; gap: 0.5rem; margin-top: 1rem; }
    [role="alert"] { color: #a32b1e; }
  `;

  #redraw = () => this.requestUpdate();

  connectedCallback() {
    super.connectedCallback();
    store.addEventListener("change", this.#redraw);
  }

  disconnectedCallback() {
    super.disconnectedCallback();
    store.removeEventListener("change", this.#redraw);
  }

  /** @param {string} id */
  dialog(id) {
    return /** @type {HTMLDialogElement} */ (this.renderRoot.querySelector(`dialog#${id}`));
  }
}

/**
 * A submit listener that hands over the form's fields by name.
 * @param {(fields: Record<string, string>) => unknown} handle
 */
export const withFields = (handle) => (/** @type {SubmitEvent} */ event) => {
  event.preventDefault();
  handle(Object.fromEntries(new FormData(event.target)));
};

export const cancelButton = html`
  <button type="button" class="quiet" @click=${(event) => event.target.closest("dialog").close()}>Cancel</button>
`;
