import { useEffect, useState } from "react";
import { useNavigate, useParams, useSearchParams } from "react-router-dom";
import { explain, OFFICE, read, useChain } from "./chain.js";
import { Checkout } from "./controls.jsx";
import { ROW, showCrowns, showSeat, showTime } from "./format.js";

const BOOKING_LIMIT = 6;

export function Booking() {
  const { id } = useParams();
  const { shows, now } = useChain();
  const show = shows.find((show) => String(show.id) === id && show.startsAt > now);
  return show ? <SeatMap key={id} show={show} /> : <p>That show is not on sale.</p>;
}

/** @param {{ show: any }} props */
function SeatMap({ show }) {
  const { account, send } = useChain();
  const navigate = useNavigate();
  const promo = useSearchParams()[0].get("promo") ?? "";
  const [seats, setSeats] = useState([]);
  const [quote, setQuote] = useState({});
  const allowed = BOOKING_LIMIT - show.tickets.filter((ticket) => ticket.booker === account).length;

  useEffect(() => {
    let isCurrent = true;
    read(OFFICE, "seatPrice", show.id, seats, promo)
      .then((each) => ({ seats, each }), (error) => ({ problem: explain(error) }))
      .then((answer) => isCurrent && setQuote(answer));
    return () => void (isCurrent = false);
  }, [show.id, seats, promo]);

  /** @param {number} seat */
  const toggle = (seat) => setSeats(seats.includes(seat) ? seats.filter((other) => other !== seat) : [...seats, seat].sort((a, b) => a - b));

  async function book() {
    if (await send("Booking", OFFICE, "book", [show.id, seats, promo])) navigate("/tickets");
  }

  return (
    <>
      <h1 className="h3">{show.title}</h1>
      <p className="text-body-secondary">{showTime(show.startsAt)}. Six seats a patron; 10% off for four or more side by side.</p>
      {promo && <p className={quote.problem ? "text-danger" : "text-success"}>{quote.problem ?? `Code ${promo}: 20% off.`}</p>}
      <div className="bg-danger-subtle text-center rounded-bottom-5 py-2 mb-3">Stage</div>
      <div className="d-grid gap-2 mb-3" style={{ gridTemplateColumns: `repeat(${ROW}, 1fr)` }}>
        {show.tickets.map((ticket, seat) => {
          const isChosen = seats.includes(seat);
          const isTaken = BigInt(ticket.holder) !== 0n;
          const look = isChosen ? "btn-warning" : isTaken ? "btn-secondary" : "btn-outline-light";
          const isBarred = !isChosen && (isTaken || seats.length >= allowed);
          return (
            <button key={seat} className={`btn ${look}`} aria-pressed={isChosen} disabled={isBarred} onClick={() => toggle(seat)}>
              {showSeat(seat)}
            </button>
          );
        })}
      </div>
      {seats.length > 0 && quote.seats === seats && (
        <>
          <p>{seats.map(showSeat).join(", ")} at {showCrowns(quote.each)} each</p>
          <Checkout total={quote.each * BigInt(seats.length)} label="Book" onPay={book} />
        </>
      )}
    </>
  );
}
