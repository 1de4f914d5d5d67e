const { buildModule } = require("@nomicfoundation/hardhat-ignition/modules");

const WEEK = 7 * 24 * 60 * 60;

module.exports = buildModule("Poll", (builder) => ({ poll: builder.contract("Poll", [WEEK]) }));
