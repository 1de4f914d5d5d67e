// Prints the runtime code of the chain's Multicall3. `make test` checks that the chain has it.
// Usage: node scripts/multicall.mjs > crates/chain/standard/multicall.hex

import { join } from "node:path";
import { compile } from "./compile.mjs";

const { output } = JSON.parse(compile(join(import.meta.dirname, "../crates/chain/standard")));
process.stdout.write(output.contracts["contracts/Multicall.sol"].Multicall.evm.deployedBytecode.object);
