import { useNavigate, useSearchParams } from "react-router-dom";
import { parseSignature } from "viem";
import { OFFICE, useChain } from "./chain.js";
import { Checkout } from "./controls.jsx";
import { showCrowns, showSeat, showTime } from "./format.js";

/** A resale that travels as a link, so that it needs no server. */
export function Offer() {
  const { account, shows, now, send } = useChain();
  const navigate = useNavigate();
  const { offer, signature } = parseLink(useSearchParams()[0]);
  const show = shows.find(({ id }) => id === offer?.show);
  const ticket = show?.tickets[offer.seat];
  if (!ticket) return <p>This offer link is damaged.</p>;
  if (ticket.version !== offer.version || ticket.admitted || show.startsAt <= now) return <p>This offer has lapsed.</p>;

  async function accept() {
    const { yParity, r, s } = signature;
    if (await send("Purchase", OFFICE, "acceptOffer", [offer, 27 + yParity, r, s])) navigate("/tickets");
  }

  return (
    <div className="card card-body">
      <h1 className="h3">Seat {showSeat(offer.seat)} for {show.title}</h1>
      <p>{showTime(show.startsAt)} · offered at {showCrowns(offer.price)}</p>
      {ticket.holder === account ? (
        <p className="mb-0">This is your own offer. Send the address of this page to a buyer.</p>
      ) : (
        <Checkout total={offer.price} label="Buy this seat" onPay={accept} />
      )}
    </div>
  );
}

/** @param {URLSearchParams} query */
function parseLink(query) {
  try {
    const [show, seat, price, version] = ["show", "seat", "price", "version"].map((name) => BigInt(query.get(name)));
    return { offer: { show, seat: Number(seat), price, version }, signature: parseSignature(query.get("signature")) };
  } catch {
    return {};
  }
}
