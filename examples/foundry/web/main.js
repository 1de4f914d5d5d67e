import { createWalletClient, custom, parseEther, publicActions } from "viem";
import { foundry } from "viem/chains";
import broadcast from "../broadcast/Deploy.s.sol/31337/run-latest.json";
import { abi } from "../out/TipJar.sol/TipJar.json";

const address = broadcast.transactions[0].contractAddress;
const client = createWalletClient({ chain: foundry, transport: custom(window.ethereum) }).extend(publicActions);
const [controls, field, status] = ["fieldset", "input", "[role=status]"].map((part) => document.querySelector(part));

/**
 * @param {string} functionName
 * @param {bigint} [value]
 */
async function send(functionName, value) {
  controls.disabled = true;
  status.textContent = "Waiting…";
  try {
    const [account] = await client.requestAddresses();
    const { request } = await client.simulateContract({ address, abi, functionName, value, account });
    const receipt = await client.waitForTransactionReceipt({ hash: await client.writeContract(request) });
    // A cancellation has a receipt too, and no event.
    status.textContent = receipt.logs.length > 0 ? "Done." : "The transaction did not go through.";
  } catch (error) {
    status.textContent = error.shortMessage ?? error.message;
  }
  controls.disabled = false;
}

document.querySelector("#tip").onclick = () => {
  const text = field.value.trim();
  if (/^\d{1,9}(\.\d{1,18})?$/.test(text)) send("tip", parseEther(text));
  else status.textContent = "Write the tip like 0.05.";
};
document.querySelector("#empty").onclick = () => send("empty");
