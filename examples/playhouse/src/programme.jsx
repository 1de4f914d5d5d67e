import { Link } from "react-router-dom";
import { useChain } from "./chain.js";
import { showCrowns, showTime } from "./format.js";

export function Programme() {
  const { shows, now } = useChain();
  const upcoming = shows.filter((show) => show.startsAt > now);
  return (
    <>
      <h1 className="h3 mb-3">What is on</h1>
      {upcoming.length === 0 && <p>The house is dark. Put on a show from backstage.</p>}
      {upcoming.map((show) => (
        <article key={show.id} className="card card-body flex-row align-items-center mb-3">
          <div className="me-auto">
            <h2 className="h5">{show.title}</h2>
            {showTime(show.startsAt)} · {showCrowns(show.price)} · {show.tickets.length - Number(show.sold)} seats left
          </div>
          <Link className="btn btn-warning" to={`/shows/${show.id}`}>Choose seats</Link>
        </article>
      ))}
    </>
  );
}
