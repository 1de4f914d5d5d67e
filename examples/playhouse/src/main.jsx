import "bootstrap/dist/css/bootstrap.min.css";
import { lazy, Suspense } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, NavLink, Route, Routes } from "react-router-dom";
import { Booking } from "./booking.jsx";
import { ChainContext, useChainState } from "./chain.js";
import { showCrowns } from "./format.js";
import { Offer } from "./offer.jsx";
import { Programme } from "./programme.jsx";
import { Purse } from "./purse.jsx";
import { Tickets } from "./tickets.jsx";

const Backstage = lazy(() => import("./backstage.jsx"));
const LINKS = { "/": "Programme", "/tickets": "My tickets", "/purse": "Purse", "/backstage": "Backstage" };

function App() {
  const chain = useChainState();
  const { account, balance, notice, problem, busy, connect } = chain;
  return (
    <ChainContext.Provider value={chain}>
      <nav className="navbar navbar-expand bg-danger-subtle px-4 mb-4">
        <span className="navbar-brand text-warning fw-bold">Playhouse</span>
        <div className="navbar-nav me-auto">
          {Object.entries(LINKS).map(([path, text]) => <NavLink key={path} className="nav-link" to={path}>{text}</NavLink>)}
        </div>
        {account ? (
          <span className="navbar-text">{showCrowns(balance)} · {account.slice(0, 8)}…</span>
        ) : (
          <button className="btn btn-warning" disabled={busy || !window.ethereum} onClick={connect}>Connect</button>
        )}
      </nav>
      <main className="container" style={{ maxWidth: "52rem" }}>
        {notice && <div role="status" className={`alert alert-${notice.kind} py-2`}>{notice.text}</div>}
        {account ? <Pages key={account} /> : <p className="lead">{problem ?? "Connect your wallet to see what is on."}</p>}
      </main>
    </ChainContext.Provider>
  );
}

function Pages() {
  return (
    <Suspense fallback={<p>Loading…</p>}>
      <Routes>
        <Route path="/" element={<Programme />} />
        <Route path="/shows/:id" element={<Booking />} />
        <Route path="/tickets" element={<Tickets />} />
        <Route path="/offer" element={<Offer />} />
        <Route path="/purse" element={<Purse />} />
        <Route path="/backstage" element={<Backstage />} />
        <Route path="*" element={<p>There is no such page.</p>} />
      </Routes>
    </Suspense>
  );
}

createRoot(document.getElementById("root")).render(<BrowserRouter><App /></BrowserRouter>);
