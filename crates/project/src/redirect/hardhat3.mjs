// Sungari's stand-in for a Hardhat 3 configuration. Every remote network is the embedded chain, and none is forked.

import config from "./OWN_CONFIG";

const embedded = { type: "http", url: process.env.SUNGARI_RPC_URL };
const networks = Object.entries(config.networks ?? {}).map(([name, network]) => [
  name,
  network.type === "edr-simulated" ? { ...network, forking: undefined } : { ...embedded, chainType: network.chainType },
]);

export * from "./OWN_CONFIG";
export default { ...config, networks: { ...Object.fromEntries(networks), localhost: embedded } };
