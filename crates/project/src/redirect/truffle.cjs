// Sungari's stand-in for a Truffle configuration. Every network is the embedded chain, with its unlocked accounts.

const config = require("./OWN_CONFIG");

const { hostname, port } = new URL(process.env.SUNGARI_RPC_URL);
const embedded = { host: hostname, port: Number(port), network_id: "*", skipDryRun: true };
const names = ["development", ...Object.keys(config.networks ?? {})];

module.exports = { ...config, networks: Object.fromEntries(names.map((name) => [name, embedded])) };
