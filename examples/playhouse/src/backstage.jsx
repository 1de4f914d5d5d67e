import { useState } from "react";
import { Link } from "react-router-dom";
import { keccak256, parseEventLogs, stringToBytes, zeroHash } from "viem";
import { OFFICE, useChain } from "./chain.js";
import { Field } from "./controls.jsx";
import { parseCrowns, showCrowns } from "./format.js";

const DAY = 86_400;
const RUNNING_TIME = 3n * 3600n;
const BLANK = { title: "", date: "", time: "19:30", price: "", markup: "10", promo: "" };

export default function Backstage() {
  const { account, shows, now, busy, send } = useChain();
  return (
    <div className="row g-4">
      <div className="col-md-7"><ScheduleForm /></div>
      <div className="col-md-5">
        <h2 className="h4">Your shows</h2>
        {shows.filter((show) => show.host === account).map((show) => (
          <article key={show.id} className="card card-body mb-2">
            <h3 className="h6">{show.title}</h3>
            <p>{String(show.sold)} sold · {showCrowns(show.takings)} held until the show is over</p>
            <button
              className="btn btn-sm btn-outline-warning"
              disabled={busy || show.takings === 0n || now < show.startsAt + RUNNING_TIME}
              onClick={() => send("Collection", OFFICE, "collectTakings", [show.id])}
            >
              Collect takings
            </button>
          </article>
        ))}
      </div>
    </div>
  );
}

function ScheduleForm() {
  const { now, busy, send } = useChain();
  const [draft, setDraft] = useState(BLANK);
  const [wasTried, setWasTried] = useState(false);
  const [promoLink, setPromoLink] = useState("");
  const { title, date, time, markup, promo } = draft;
  const startsAt = new Date(`${date}T${time}`).getTime() / 1000;
  const days = (startsAt - Number(now)) / DAY;
  const price = parseCrowns(draft.price) ?? 0n;
  const problems = {
    title: title.trim() === "" && "The show needs a title.",
    date: !(days > 1 && days < 90) && "Choose a time between one and 90 days from now.",
    price: (price < 100n || price > 50_000n) && "Seats cost 1 to 500 crowns.",
    promo: !/^([a-z\d]{4,16})?$/i.test(promo) && "Use 4 to 16 letters and digits.",
  };

  /** @param {keyof typeof BLANK} name */
  const bind = (name) => ({
    value: draft[name],
    problem: wasTried && problems[name],
    onChange: (event) => setDraft({ ...draft, [name]: event.target.value }),
  });

  /** @param {import("react").FormEvent} event */
  async function schedule(event) {
    event.preventDefault();
    setWasTried(true);
    if (Object.values(problems).some(Boolean)) return;
    const promoHash = promo ? keccak256(stringToBytes(promo)) : zeroHash;
    const terms = { title: title.trim(), startsAt: BigInt(startsAt), price, markup: Number(markup), promoHash };
    const receipt = await send("Scheduling", OFFICE, "schedule", [terms]);
    if (!receipt) return;
    const [scheduled] = parseEventLogs({ abi: OFFICE.abi, logs: receipt.logs });
    setPromoLink(promo && `/shows/${scheduled.args.show}?promo=${promo}`);
    setDraft(BLANK);
    setWasTried(false);
  }

  return (
    <form noValidate onSubmit={schedule}>
      <h1 className="h4">Put on a show</h1>
      {promoLink && <p className="alert alert-info">Share this link for 20% off: <Link to={promoLink}>{promoLink}</Link></p>}
      <Field label="Title" maxLength={60} {...bind("title")} />
      <div className="row row-cols-2">
        <Field label="Date" type="date" {...bind("date")} />
        <Field label="Curtain up" type="time" {...bind("time")} />
        <Field label="Seat price (CRN)" inputMode="decimal" {...bind("price")} />
        <Field label="Promo code (optional)" {...bind("promo")} />
      </div>
      <Field label={`Resale markup: up to ${markup}%`} type="range" min={0} max={50} step={5} {...bind("markup")} />
      <button className="btn btn-warning" disabled={busy}>Schedule</button>
    </form>
  );
}
