// npm's @foundry-rs/forge 1.7.1 starts the real program from bin.mjs, and ends with status 0 even if that fails. A set-up
// would go on after a failed deployment, and be kept.

if (/\/(forge|cast)(\/bin\.mjs)?$/.test(process.argv[1] ?? "")) {
  require("node:diagnostics_channel").subscribe?.("child_process", ({ process: child }) => {
    child.on("exit", (status) => (process.exitCode ||= status ?? 1));
  });
}
