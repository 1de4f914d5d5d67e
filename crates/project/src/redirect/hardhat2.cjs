// Sungari's stand-in for a Hardhat 2 configuration. Every network is the embedded chain, with its unlocked accounts.

const own = require("./OWN_CONFIG");

const config = own.default ?? own;
const networks = { localhost: {}, ...config.networks };
for (const name of Object.keys(networks)) {
  const network = (networks[name] = { ...networks[name] });
  for (const key of ["accounts", "chainId", "forking", "from", "httpHeaders", "ledgerAccounts"]) delete network[key];
  if (name !== "hardhat") network.url = process.env.SUNGARI_RPC_URL;
}
config.networks = networks;

module.exports = own;
