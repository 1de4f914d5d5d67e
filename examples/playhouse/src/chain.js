import { createContext, useCallback, useContext, useEffect, useRef, useState } from "react";
import { createWalletClient, custom, publicActions } from "viem";
import { foundry } from "viem/chains";
import officeAbi from "../abi/BoxOffice.json";
import crownsAbi from "../abi/Crowns.json";

export const CROWNS = { address: "0x5FbDB2315678afecb367f032d93F642f64180aa3", abi: crownsAbi };
export const OFFICE = { address: "0x9fE46736679d2D9a65F0992F2272dE9f3c7fa6e0", abi: officeAbi };

const OFFER_TYPING = {
  domain: { name: "Playhouse", chainId: foundry.id, verifyingContract: OFFICE.address },
  primaryType: "Offer",
  types: {
    Offer: [
      { name: "show", type: "uint256" },
      { name: "seat", type: "uint8" },
      { name: "price", type: "uint256" },
      { name: "version", type: "uint256" },
    ],
  },
};

const client =
  window.ethereum &&
  createWalletClient({ chain: foundry, transport: custom(window.ethereum, { retryCount: 0 }), pollingInterval: 1000 }).extend(publicActions);

/** @type {(contract: typeof OFFICE, functionName: string, ...args: unknown[]) => Promise<any>} */
export const read = (contract, functionName, ...args) => client.readContract({ ...contract, functionName, args });

/** @param {any} error */
export const explain = (error) => error.cause?.reason ?? error.shortMessage ?? error.message;

export const ChainContext = createContext(null);

/** @returns {ReturnType<typeof useChainState>} */
export const useChain = () => useContext(ChainContext);

/** The wallet, what has been read for its account, and the ways to act. */
export function useChainState() {
  const [state, setState] = useState({ account: undefined });
  const [busy, setBusy] = useState(false);
  const [notice, setNotice] = useState(null);
  const newestRead = useRef(0);

  const refresh = useCallback(async () => {
    const thisRead = ++newestRead.current;
    const fresh = await readState().catch((error) => ({ problem: explain(error) }));
    if (thisRead === newestRead.current) setState(fresh);
  }, []);

  useEffect(() => {
    const events = ["accountsChanged", "chainChanged"];
    const timer = setInterval(refresh, 4000);
    for (const event of events) window.ethereum?.on(event, refresh);
    refresh();
    return () => {
      clearInterval(timer);
      for (const event of events) window.ethereum?.removeListener(event, refresh);
    };
  }, [refresh]);

  /** @type {<T>(label: string, work: () => Promise<T>) => Promise<T | undefined>} Undefined if the work failed. */
  async function attempt(label, work) {
    setBusy(true);
    setNotice(null);
    try {
      const result = await work();
      setNotice({ kind: "success", text: `${label}: done.` });
      return result;
    } catch (error) {
      setNotice({ kind: "danger", text: `${label} failed: ${explain(error)}` });
    } finally {
      await refresh();
      setBusy(false);
    }
  }

  const { account } = state;
  return {
    ...state,
    busy,
    notice,
    connect: () => attempt("Connection", () => client.requestAddresses()),
    signOffer: (message) => attempt("Signature", () => client.signTypedData({ ...OFFER_TYPING, account, message })),
    send: (label, contract, functionName, args = [], value = undefined) =>
      attempt(label, async () => {
        const { request } = await client.simulateContract({ ...contract, functionName, args, value, account });
        const receipt = await client.waitForTransactionReceipt({ hash: await client.writeContract(request) });
        if (receipt.status !== "success") throw new Error("the transaction reverted");
        return receipt;
      }),
  };
}

async function readState() {
  if (!client) throw new Error("This browser has no wallet.");
  const [account] = await client.getAddresses();
  if (!account) return {};
  if ((await client.getChainId()) !== foundry.id) throw new Error(`Switch your wallet to chain ${foundry.id}.`);
  const [programme, balance, allowance, block] = await Promise.all([
    read(OFFICE, "programme"),
    read(CROWNS, "balanceOf", account),
    read(CROWNS, "allowance", account, OFFICE.address),
    client.getBlock(),
  ]);
  const shows = await Promise.all(
    programme.map(async ({ terms, ...show }, id) => ({ ...terms, ...show, id: BigInt(id), tickets: await read(OFFICE, "seating", BigInt(id)) })),
  );
  // On a quiet chain, the newest block may be long past.
  const now = BigInt(Math.max(Number(block.timestamp), Math.floor(Date.now() / 1000)));
  return { account, shows, balance, allowance, now };
}
