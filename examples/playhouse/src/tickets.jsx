import { useState } from "react";
import { Link } from "react-router-dom";
import { OFFICE, useChain } from "./chain.js";
import { Field, Modal } from "./controls.jsx";
import { parseCrowns, showCrowns, showSeat, showTime } from "./format.js";

const HOUR = 3600n;

/** @typedef {{ show: any, seat: number, ticket: any }} Holding */

export function Tickets() {
  const { account, shows } = useChain();
  const holdings = shows
    .flatMap((show) => show.tickets.map((ticket, seat) => ({ show, seat, ticket })))
    .filter(({ ticket }) => ticket.holder === account);
  return (
    <>
      <h1 className="h3">My tickets</h1>
      <p className="text-body-secondary">Doors open 45 minutes before the show. Returns close six hours before it.</p>
      {holdings.length === 0 && <p>You have no tickets.</p>}
      <ul className="list-group">{holdings.map((holding) => <Ticket key={`${holding.show.id}/${holding.seat}`} {...holding} />)}</ul>
    </>
  );
}

/** @param {Holding} holding */
function Ticket({ show, seat, ticket }) {
  const { now, busy, send } = useChain();
  const [dialog, setDialog] = useState("");
  const left = show.startsAt - now;
  const close = () => setDialog("");
  const checkIn = () => send("Check-in", OFFICE, "checkIn", [show.id, seat]);

  function giveBack() {
    close();
    send("Return", OFFICE, "returnTicket", [show.id, seat]);
  }

  return (
    <li className="list-group-item d-flex align-items-center gap-2">
      <span className="badge text-bg-warning fs-6">{showSeat(seat)}</span>
      <span className="me-auto">{show.title} <small className="text-body-secondary">{showTime(show.startsAt)}</small></span>
      {ticket.admitted && <span className="badge text-bg-success">Admitted</span>}
      {!ticket.admitted && left > 0n && (
        <div className="btn-group btn-group-sm">
          <button className="btn btn-outline-light" disabled={busy || left > 45n * 60n} onClick={checkIn}>Check in</button>
          <button className="btn btn-outline-light" disabled={busy} onClick={() => setDialog("resell")}>Resell</button>
          <button className="btn btn-outline-light" disabled={busy || left < 6n * HOUR} onClick={() => setDialog("return")}>Return</button>
        </div>
      )}
      {dialog === "resell" && <Modal title={`Resell ${showSeat(seat)}`} onClose={close}><Resale show={show} seat={seat} ticket={ticket} /></Modal>}
      {dialog === "return" && (
        <Modal title={`Return ${showSeat(seat)}?`} onClose={close}>
          <p>You get back {showCrowns(left < 24n * HOUR ? ticket.paid - ticket.paid / 2n : ticket.paid)}. In the last 24 hours, the house keeps half.</p>
          <button className="btn btn-secondary me-2" onClick={close}>Keep it</button>
          <button className="btn btn-danger" onClick={giveBack}>Yes, return it</button>
        </Modal>
      )}
    </li>
  );
}

/** @param {Holding} holding */
function Resale({ show, seat, ticket }) {
  const { busy, signOffer } = useChain();
  const [text, setText] = useState("");
  const [link, setLink] = useState("");
  const price = parseCrowns(text);
  const isValid = price !== null && price <= (show.price * BigInt(100 + show.markup)) / 100n;

  /** @param {import("react").FormEvent} event */
  async function sign(event) {
    event.preventDefault();
    const offer = { show: show.id, seat, price, version: ticket.version };
    const signature = await signOffer(offer);
    if (signature) setLink(`/offer?${new URLSearchParams({ ...offer, signature })}`);
  }

  if (link) return <p>Signed. Whoever has <Link to={link}>this offer link</Link> can buy the seat for {showCrowns(price)}.</p>;
  return (
    <form onSubmit={sign}>
      <p>You may ask up to {show.markup}% over the face value of {showCrowns(show.price)}. Signing costs nothing.</p>
      <Field
        label="Asking price (CRN)"
        inputMode="decimal"
        value={text}
        readOnly={busy}
        problem={text !== "" && !isValid && "Enter a price within the cap."}
        onChange={(event) => setText(event.target.value)}
      />
      <button className="btn btn-warning" disabled={busy || !isValid}>Sign offer</button>
    </form>
  );
}
