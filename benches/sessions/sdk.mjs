// The official SDK's side of the benchmark. It takes and prints what `ours` in main.rs does.
import { pathToFileURL } from "node:url";

const [sdkPath, rounds, pageItems, dir, id] = process.argv.slice(2);
const sdk = await import(pathToFileURL(sdkPath));

const sessions = (found) => found.map((one) => [one.sessionId, one.customTitle ?? null, one.fileSize]).sort();

// As a thread has them: a tool's call and its result are one item.
function lastItems(messages) {
  const blocks = messages.flatMap(({ message: { content } }) => (Array.isArray(content) ? content : [{ text: content }]));
  const outputs = new Map(blocks.map((block) => [block.tool_use_id, block.content]));
  const text = (block) => block.text ?? `${block.name}: ${block.input.command}\n${outputs.get(block.id)}`;
  return blocks.filter((block) => !block.tool_use_id).slice(-pageItems).map(text);
}

const times = [];
let found;
for (let round = 0; round < rounds; round++) {
  const started = performance.now();
  found = await (id ? sdk.getSessionMessages(id, { dir }) : sdk.listSessions({ dir }));
  times.push(performance.now() - started);
}
const peak = process.resourceUsage().maxRSS * 1024;
console.log(JSON.stringify({ times, peak, found: id ? lastItems(found) : sessions(found) }));
