// Projects that are large in one way each.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { compile } from "../scripts/compile.mjs";

/** @typedef {{ controls?: number, contracts?: number, megabytes?: number, blocks?: number }} Size */

const FIRST_ADDRESS = "0x5FbDB2315678afecb367f032d93F642f64180aa3";
const DEPOSIT = "0xb6b55f25";

/**
 * @param {string} project An empty folder.
 * @param {Size} size
 */
export function generate(project, { controls = 4, contracts = 1, megabytes = 0, blocks = 0 }) {
  for (const folder of ["contracts", "site"]) mkdirSync(join(project, folder), { recursive: true });
  const write = (/** @type {string} */ name, /** @type {string} */ text) => writeFileSync(join(project, name), text);
  const numbers = [...Array(contracts).keys()];
  for (const number of numbers) write(`contracts/Jar${number}.sol`, contract(number));
  const buildInfo = JSON.parse(compile(project));
  // Nearly all of a real build-info is syntax trees.
  const [source] = Object.values(buildInfo.output.sources);
  const tree = JSON.stringify(source.ast);
  for (let copy = 0; copy < (megabytes * 2 ** 20) / tree.length; copy++)
    buildInfo.output.sources[`lib/Unused${copy}.sol`] = { id: contracts + copy, ast: source.ast };
  write("build-info.json", JSON.stringify(buildInfo));
  write("site/index.html", page(controls));
  write("mine.mjs", miner(blocks));
  const steps = numbers.map((number) => `[[setup]]\ndeploy = "Jar${number}"\n`);
  if (blocks > 0) steps.push('[[setup]]\ncommand = "node mine.mjs"\n');
  write("sungari.toml", `artifacts = ["build-info.json"]\n[app]\ndir = "site"\n${steps.join("")}`);
}

/** @param {number} number */
const contract = (number) => `// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Jar${number} {
    mapping(address => uint256) public deposits;
    event Deposited(uint256 amount);

    function deposit(uint256 amount) external {
        require(amount > ${number}, "Too little");
        if (amount % 7 == 3) amount += 1;
        deposits[msg.sender] += amount;
        emit Deposited(amount);
    }

    function withdraw(uint256 amount) external {
        require(amount <= deposits[msg.sender], "Too much");
        deposits[msg.sender] -= amount;
    }
}
`;

/** @param {number} controls */
function page(controls) {
  const word = (/** @type {number} */ number) => String(number).replace(/\d/g, (digit) => "abcdefghij"[Number(digit)]);
  const form = (/** @type {number} */ number) =>
    `<form><label>Amount ${word(number)} <input type="number"></label><button>Deposit ${word(number)}</button></form>`;
  return `<!doctype html><p id="count"></p>${[...Array(controls / 2).keys()].map(form).join("")}<script>
    const ask = (method, ...params) => ethereum.request({ method, params });
    const show = async () => count.textContent = (await ask("eth_getLogs", { fromBlock: "0x0" })).length + " deposits";
    onsubmit = async (event) => {
      event.preventDefault();
      const [from] = await ask("eth_requestAccounts");
      const data = "${DEPOSIT}" + Math.abs(Math.trunc(event.target[0].value)).toString(16).padStart(64, "0");
      await ask("eth_sendTransaction", { from, to: "${FIRST_ADDRESS}", data }).then(show, () => {});
    };
    show();
  </script>`;
}

/** @param {number} blocks Each has one transaction. */
const miner = (blocks) => `
  const call = { from: "0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266", to: "${FIRST_ADDRESS}", data: "${DEPOSIT}${"1".padStart(64, "0")}" };
  const batch = JSON.stringify(Array(100).fill({ jsonrpc: "2.0", id: 1, method: "eth_sendTransaction", params: [call] }));
  for (let sent = 0; sent < ${blocks}; sent += 100)
    await (await fetch(process.env.SUNGARI_RPC_URL, { method: "POST", headers: { "content-type": "application/json" }, body: batch })).text();
`;
