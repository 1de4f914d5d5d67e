import { useState } from "react";
import { CROWNS, useChain } from "./chain.js";
import { Field } from "./controls.jsx";
import { parseCrowns, showCrowns } from "./format.js";

const WEI_PER_UNIT = 10n ** 13n;

export function Purse() {
  const { balance, busy, send } = useChain();
  const [text, setText] = useState("");
  const amount = parseCrowns(text);
  const topUp = () => send("Top-up", CROWNS, "topUp", [], amount * WEI_PER_UNIT);
  const cashOut = () => send("Cash-out", CROWNS, "cashOut", [amount]);
  return (
    <div className="card card-body">
      <h1 className="h3">Your purse: {showCrowns(balance)}</h1>
      <p className="text-body-secondary">Seats are paid for in crowns. One ether is 1,000 crowns, both ways.</p>
      <Field
        label="Crowns"
        inputMode="decimal"
        value={text}
        problem={text !== "" && !amount && "Enter a positive number with at most two decimals."}
        onChange={(event) => setText(event.target.value)}
      />
      <div className="d-flex gap-2">
        <button className="btn btn-warning" disabled={busy || !amount} onClick={topUp}>Top up</button>
        <button className="btn btn-outline-light" disabled={busy || !amount || amount > balance} onClick={cashOut}>Cash out</button>
      </div>
    </div>
  );
}
