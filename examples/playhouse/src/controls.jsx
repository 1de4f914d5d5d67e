import { useId } from "react";
import { Link } from "react-router-dom";
import { CROWNS, OFFICE, useChain } from "./chain.js";
import { showCrowns } from "./format.js";

/** @param {{ label: string, problem?: string | false } & import("react").InputHTMLAttributes<HTMLInputElement>} props */
export function Field({ label, problem, ...input }) {
  const id = useId();
  const kind = input.type === "range" ? "form-range" : "form-control";
  return (
    <div className="mb-3">
      <label className="form-label" htmlFor={id}>{label}</label>
      <input id={id} className={problem ? `${kind} is-invalid` : kind} aria-invalid={Boolean(problem)} {...input} />
      <div className="invalid-feedback">{problem}</div>
    </div>
  );
}

/** @param {{ title: string, onClose(): void, children: import("react").ReactNode }} props */
export function Modal({ title, onClose, children }) {
  return (
    <div className="modal d-block bg-black bg-opacity-75" role="dialog" aria-modal="true" aria-label={title}>
      <div className="modal-dialog modal-dialog-centered">
        <div className="modal-content">
          <div className="modal-header">
            <h2 className="modal-title h5">{title}</h2>
            <button className="btn-close" aria-label="Close" onClick={onClose} />
          </div>
          <div className="modal-body">{children}</div>
        </div>
      </div>
    </div>
  );
}

/**
 * Approves exactly the total, then pays it.
 * @param {{ total: bigint, label: string, onPay(): void }} props
 */
export function Checkout({ total, label, onPay }) {
  const { balance, allowance, busy, send } = useChain();
  if (balance < total) return <p>That is {showCrowns(total)}, more than you have. <Link to="/purse">Top up your purse</Link>.</p>;
  const isApproved = allowance >= total;
  const approve = () => send("Approval", CROWNS, "approve", [OFFICE.address, total]);
  return (
    <div className="d-flex gap-2">
      <button className="btn btn-outline-warning" disabled={busy || isApproved} onClick={approve}>Approve {showCrowns(total)}</button>
      <button className="btn btn-warning" disabled={busy || !isApproved} onClick={onPay}>{label}</button>
    </div>
  );
}
