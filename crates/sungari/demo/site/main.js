// The page's controls. The bugs that ../README.md lists are here on purpose.

import { isOnChain, joinChain, readNumber, readWish, request, send, wallet } from "./festival.js";

const ETHER = 10n ** 18n;
const PURCHASE_LIMIT = 5n * ETHER;
const WISHES_SHOWN = 4n;

/** @type {string | undefined} */
let account;
let latestRefresh = 0;

onClick(element("connect"), async () => {
  const accounts = await request("eth_requestAccounts");
  await joinChain();
  [account] = accounts;
  return "Welcome to the festival.";
});

onClick(element("buy"), async () => {
  let value = etherIn("spend");
  if (value > PURCHASE_LIMIT) {
    value = PURCHASE_LIMIT;
    field("spend").value = formatEther(value);
  }
  await transact({ signature: "buy()", value }, "The stall turned your purchase down.");
  return "The lanterns are yours.";
});

onClick(element("sell"), async () => {
  await send({ from: player(), signature: "sell(uint256)", argument: wholeNumberIn("count") });
  return "Sold. The ether is in your earnings.";
});

onClick(element("withdraw"), async () => {
  await transact({ signature: "withdraw()" }, "Nothing was paid out. Sell a lantern first.");
  return "Your earnings are in your wallet.";
});

onClick(element("launch"), async () => {
  const text = field("wish").value.trim();
  if (!text) throw new Error("Write a wish first.");
  await transact({ signature: "launch(string)", argument: text }, "The wish stayed ashore. It needs a lantern.");
  return "Your wish is on the water.";
});

onClick(element("solve"), async () => {
  await transact({ signature: "solve(uint32)", argument: wholeNumberIn("answer") }, "That is not the answer.");
  return "Right! Half the prize is in your earnings.";
});

onClick(element("give"), async () => {
  const ether = Number(field("gift").value);
  if (!(ether > 0 && ether < 1e9)) throw new Error("Enter an amount of ether, such as 0.25.");
  const value = BigInt(Math.round(ether * 1e18));
  await transact({ signature: "raisePrize()", value }, "The gift did not arrive.");
  return "Thank you. The prize has grown.";
});

wallet?.on("accountsChanged", useAccounts);
wallet?.on("chainChanged", () => refresh().catch(showError));
request("eth_accounts").then(useAccounts, showError);

/** @param {string[]} accounts */
function useAccounts(accounts) {
  [account] = accounts;
  refresh().catch(showError);
}

/**
 * @param {HTMLElement} button
 * @param {() => Promise<string>} action Resolves to the message for the player.
 */
function onClick(button, action) {
  button.addEventListener("click", async (event) => {
    event.preventDefault();
    button.toggleAttribute("disabled", true);
    showStatus("Waiting for the wallet…", "busy");
    try {
      const message = await action();
      await refresh();
      showStatus(message, "done");
    } catch (error) {
      showError(error);
    } finally {
      button.toggleAttribute("disabled", false);
    }
  });
}

/**
 * @param {Omit<Parameters<typeof send>[0], "from">} transaction
 * @param {string} failure What to tell the player if it reverts.
 */
async function transact(transaction, failure) {
  if (!(await send({ from: player(), ...transaction }))) throw new Error(failure);
}

function player() {
  if (!account) throw new Error("Connect a wallet first.");
  return account;
}

async function refresh() {
  const thisRefresh = ++latestRefresh;
  const isPlaying = account !== undefined && (await isOnChain());
  element("connect").hidden = isPlaying;
  element("account").textContent = account && isPlaying ? `${account.slice(0, 6)}…${account.slice(-4)}` : "";
  element("game").toggleAttribute("disabled", !isPlaying);
  if (!(await isOnChain())) throw new Error("The wallet is on another chain. Connect to switch it.");

  const address = BigInt(account ?? 0);
  const [lanterns, earnings, prize, riddle, wishes] = await Promise.all([
    readNumber("lanterns(address)", address),
    readNumber("earnings(address)", address),
    readNumber("prize()"),
    readNumber("riddle()"),
    readNewestWishes(),
  ]);
  if (thisRefresh !== latestRefresh) return;
  element("lanterns").textContent = lanterns.toLocaleString("en");
  element("earnings").textContent = formatEther(earnings);
  element("prize").textContent = formatEther(prize);
  element("riddle").textContent = String(riddle);
  element("wishes").replaceChildren(...wishes.map((wish) => wishRow(wish, address)));
  element("river").dataset.afloat = String(wishes.filter((wish) => !wish.caught).length);
}

async function readNewestWishes() {
  const count = await readNumber("wishCount()");
  const length = Number(count < WISHES_SHOWN ? count : WISHES_SHOWN);
  return Promise.all(Array.from({ length }, (_, age) => readWish(count - 1n - BigInt(age))));
}

/**
 * @param {import("./festival.js").Wish} wish
 * @param {bigint} address The player's.
 */
function wishRow(wish, address) {
  const time = wish.landsAt.toLocaleString("en", { weekday: "short", hour: "numeric", minute: "2-digit" });
  const note = `${wish.maker === address ? "Yours" : "A stranger's"} · ${wish.caught ? "caught" : `lands ${time}`}`;
  const row = document.createElement("li");
  row.innerHTML = `<div><q>${wish.text}</q><small>${note}</small></div>`;
  if (!wish.caught) {
    const button = Object.assign(document.createElement("button"), { className: "quiet", textContent: "Catch" });
    onClick(button, async () => {
      const failure = "It slipped away. You can catch only a stranger's wish, once it lands.";
      await transact({ signature: "catchWish(uint256)", argument: wish.id }, failure);
      return "You caught a wish, and keep its lantern.";
    });
    row.append(button);
  }
  return row;
}

/** @param {string} id */
function etherIn(id) {
  const match = /^(\d{1,18})(?:\.(\d{1,18}))?$/.exec(field(id).value.trim());
  if (!match) throw new Error("Enter an amount of ether, such as 0.25.");
  return BigInt(match[1] + (match[2] ?? "").padEnd(18, "0"));
}

/** @param {string} id */
function wholeNumberIn(id) {
  const text = field(id).value.trim();
  if (!/^\d{1,9}$/.test(text)) throw new Error("Enter a whole number of up to nine digits.");
  return BigInt(text);
}

/** @param {bigint} wei */
function formatEther(wei) {
  const decimals = String(wei % ETHER).padStart(18, "0");
  return `${wei / ETHER}.${decimals.slice(0, 4)}`.replace(/\.?0*$/, "");
}

/** @param {any} error A wallet's errors need not be instances of Error. */
function showError(error) {
  showStatus(error?.code === 4001 ? "You cancelled it in the wallet." : (error?.message ?? "That failed."), "failed");
}

/**
 * @param {string} message
 * @param {"busy" | "done" | "failed"} tone
 */
function showStatus(message, tone) {
  Object.assign(element("status"), { textContent: message, className: tone });
}

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function field(id) {
  return /** @type {HTMLInputElement} */ (element(id));
}
