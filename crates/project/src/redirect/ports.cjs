// Loaded into each Node.js process of a command. A connection to the usual port of a local node goes to the embedded
// chain instead, whichever library makes it, so a node that is listening there gets no request.

const { Socket } = require("node:net");

const NODE_PORTS = [7545, 8545, 9545];
const LOOPBACK = [undefined, "localhost", "127.0.0.1", "0.0.0.0", "::1"];

const embedded = new URL(process.env.SUNGARI_RPC_URL ?? "");
const { connect } = Socket.prototype;

/** @param {any[]} parameters */
Socket.prototype.connect = function (...parameters) {
  // `net.connect` hands over its parameters as one list.
  const list = Array.isArray(parameters[0]) ? parameters[0] : parameters;
  const hasHost = typeof list[1] === "string";
  const options = typeof list[0] === "object" ? list[0] : { port: list[0], host: hasHost ? list[1] : undefined };
  if (NODE_PORTS.includes(Number(options?.port)) && LOOPBACK.includes(options.host)) {
    list.splice(0, hasHost ? 2 : 1, { ...options, host: embedded.hostname, port: Number(embedded.port) });
  }
  return Reflect.apply(connect, this, parameters);
};
