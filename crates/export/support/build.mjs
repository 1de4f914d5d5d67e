// Runs once before the tests, so that they see the contracts and the page as they are now.

import { start } from "./processes.mjs";
import { project, script } from "./project.mjs";

export default async function build() {
  for (const { folder, command } of project.builds) await start(script(command), { folder }).finish();
}
