// What the run did not reach.

import { make } from "./dom.js";
import { report } from "./report.js";
import { highlighted } from "./solidity.js";
import { copyable, emptyState, section, table } from "./widgets.js";

export function uncalledFunctions() {
  const names = report.uncalled_functions.map((name) => make("li", {}, make("code", {}, highlighted(name))));
  return section(
    "h2",
    "Functions that no control calls",
    "They change state, and Sungari found no way to them from the page.",
    names.length > 0
      ? make("ul.names", {}, names)
      : emptyState("good", "None", "No state-changing function is known to lack a control."),
  );
}

export function blockedHosts() {
  const hosts = report.blocked_hosts;
  // A string of JSON is also one of TOML.
  const cure = `[network]\nallow = [${hosts.map((host) => JSON.stringify(host)).join(", ")}]`;
  return section(
    "h2",
    "Blocked hosts",
    "The page reaches only its own origin, and the hosts that you allow.",
    hosts.length > 0
      ? [
          make(
            "ul.names",
            {},
            hosts.map((host) => make("li", {}, make("code", {}, host))),
          ),
          make("p.quiet", {}, "If the page needs them, add to sungari.toml:"),
          copyable(cure, "the lines"),
        ]
      : emptyState("good", "None", "The page was refused nothing."),
  );
}

export function goneFindings() {
  const rows = (report.baseline?.gone ?? []).map(({ id, kind, title }) => [title, kind, make("code", {}, id)]);
  const note = "They are fixed, or the run did not get to them.";
  return (
    rows.length > 0 && section("h2", "Known findings that did not show", note, table(["Finding", "Kind", "Id"], rows))
  );
}
