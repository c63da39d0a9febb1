// Prints, as JSON, the Khronos validator's errors and warnings for each file that is named.
import { readFile } from "node:fs/promises";
import validator from "gltf-validator";

const found = {};
for (const path of process.argv.slice(2)) {
  const { issues } = await validator.validateBytes(new Uint8Array(await readFile(path)));
  found[path] = issues.messages.filter(({ severity }) => severity < 2);
}
console.log(JSON.stringify(found));
