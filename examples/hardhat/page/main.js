import { BrowserProvider, Contract } from "ethers";
import { abi } from "../artifacts/contracts/Poll.sol/Poll.json";
import addresses from "../ignition/deployments/chain-31337/deployed_addresses.json";

const [controls, answer, status] = ["fieldset", "select", "[role=status]"].map((part) => document.querySelector(part));

/**
 * @param {string} name
 * @param {unknown[]} values
 */
async function send(name, ...values) {
  controls.disabled = true;
  status.textContent = "Waiting…";
  try {
    const signer = await new BrowserProvider(window.ethereum).getSigner();
    const call = await new Contract(addresses["Poll#Poll"], abi)[name].populateTransaction(...values);
    await (await signer.sendTransaction({ ...call, chainId: 31337 })).wait();
    status.textContent = "Done.";
  } catch (error) {
    status.textContent = error.reason === "repriced" ? "Done." : (error.shortMessage ?? error.message);
  }
  controls.disabled = false;
}

document.querySelector("#vote").onclick = () => send("vote", answer.value);
document.querySelector("#count").onclick = () => send("count");
