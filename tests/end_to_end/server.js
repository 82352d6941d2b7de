// An MCP server. Its tool `order` has the person fill in a form, and returns what they answered.
require("fs").writeFileSync(process.argv[2], "");
const send = (frame) => console.log(JSON.stringify({ jsonrpc: "2.0", ...frame }));
const properties = { count: { type: "integer" }, size: { type: "string", enum: ["small", "large"] } };
const form = { message: "What will it be?", requestedSchema: { type: "object", properties, required: ["count", "size"] } };
let call;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (method === "initialize") {
    const serverInfo = { name: "shop", version: "1" };
    send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } });
  } else if (method === "tools/list") {
    send({ id, result: { tools: [{ name: "order", inputSchema: { type: "object" } }] } });
  } else if (method === "tools/call") {
    call = id;
    send({ id: "form", method: "elicitation/create", params: form });
  } else if (id === "form") {
    send({ id: call, result: { content: [{ type: "text", text: JSON.stringify(result.content ?? result.action) }] } });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "unknown method" } });
  }
});
